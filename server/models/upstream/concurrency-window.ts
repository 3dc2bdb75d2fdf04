import type { AnySignal } from "@/agents/base/light-signal";

/** How many requests may be under way. Unlimited until a server pushes back; then halved, and widened by each success. */
export class ConcurrencyWindow {
  private limit = Infinity;
  private active = 0;
  private round = 0;
  private readonly waiting = new Set<() => void>();

  /** Resolves to a ticket for `leave`. */
  async enter(signal: AnySignal): Promise<number> {
    signal.throwIfAborted();
    if (this.active + 1 <= this.limit) this.active++;
    else await this.queue(signal);
    return this.round;
  }

  leave(ticket: number, outcome: "answered" | "rate_limited" | "failed"): void {
    // The refusals of one burst count once.
    if (outcome === "rate_limited" && ticket === this.round) {
      this.limit = Math.max(1, Math.min(this.limit, this.active) / 2);
      this.round++;
    }
    if (outcome === "answered") this.limit += Math.max(1 / this.limit, 0.1);
    this.active--;
    for (const admit of this.waiting) {
      if (this.active + 1 > this.limit) break;
      this.waiting.delete(admit);
      this.active++;
      admit();
    }
  }

  private queue(signal: AnySignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const admit = (): void => {
        signal.removeEventListener("abort", giveUp);
        resolve();
      };
      const giveUp = (): void => {
        this.waiting.delete(admit);
        reject(signal.reason);
      };
      this.waiting.add(admit);
      signal.addEventListener("abort", giveUp);
    });
  }
}
