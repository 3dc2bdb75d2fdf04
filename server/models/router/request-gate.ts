import { once, EventEmitter } from "node:events";
import { type AnySignal, realSignal } from "@/agents/base/light-signal";
import type { AttemptClock } from "@/agents/base/attempt-clock";

/** Keeps new requests from the run's model while a trainer swaps its weights. */
export class RequestGate {
  /** Called when it is held and the last request under way has been answered. */
  onQuiet: () => void = () => undefined;
  private readonly events = new EventEmitter().setMaxListeners(0);
  private isHeld = false;
  private underWay = 0;

  get isQuiet(): boolean {
    return this.isHeld && this.underWay === 0;
  }

  setHeld(isHeld: boolean): void {
    if (isHeld === this.isHeld) return;
    this.isHeld = isHeld;
    if (!isHeld) this.events.emit("release");
    if (this.isQuiet) this.onQuiet();
  }

  async pass<Reply>(send: () => Promise<Reply>, signal: AnySignal, clock: AttemptClock): Promise<Reply> {
    while (this.isHeld)
      await clock
        .leaveOut(once(this.events, "release", { signal: realSignal(signal) }))
        .catch(() => signal.throwIfAborted());
    this.underWay++;
    try {
      return await send();
    } finally {
      this.underWay--;
      if (this.isQuiet) this.onQuiet();
    }
  }
}
