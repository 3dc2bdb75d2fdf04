import { setMaxListeners } from "node:events";
import { lazyField } from "../../core/lazy-field";

type Listener = (() => void) | { handleEvent(): void };

export type AnySignal = AbortSignal | LightSignal;

/**
 * A signal with its controller, which also aborts when one of its sources does. Node's own took a tenth of a short
 * trajectory's time, so a real one is made only for code that asks for it.
 */
export class LightSignal {
  aborted = false;
  reason: unknown;
  private listeners: Set<Listener> | undefined;
  private controller: AbortController | undefined;

  constructor(private readonly sources: readonly AnySignal[] = []) {
    for (const source of sources) {
      // Any number of requests may follow one signal.
      if (source instanceof AbortSignal) setMaxListeners(0, source);
      source.addEventListener("abort", this);
    }
    if (sources.some((source) => source.aborted)) this.handleEvent();
  }

  get real(): AbortSignal {
    if (!this.controller) {
      this.controller = new AbortController();
      setMaxListeners(0, this.controller.signal);
      if (this.aborted) this.controller.abort(this.reason);
    }
    return this.controller.signal;
  }

  abort(reason: unknown = new DOMException("This operation was aborted", "AbortError")): void {
    if (this.aborted) return;
    this.aborted = true;
    this.reason = reason;
    this.controller?.abort(reason);
    for (const listener of this.listeners ?? []) {
      if (typeof listener === "function") listener();
      else listener.handleEvent();
    }
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  addEventListener(_type: "abort", listener: Listener): void {
    if (!this.aborted) (this.listeners ??= new Set()).add(listener);
  }

  removeEventListener(_type: "abort", listener: Listener): void {
    this.listeners?.delete(listener);
  }

  /** A source has aborted. */
  handleEvent(): void {
    this.abort(this.sources.find((source) => source.aborted)?.reason);
  }

  /** Stops following its sources, which would otherwise keep it alive. */
  release(): void {
    for (const source of this.sources) source.removeEventListener("abort", this);
  }
}

/** For Node's functions, and for users' code. */
export const realSignal = (signal: AnySignal): AbortSignal => (signal instanceof LightSignal ? signal.real : signal);

/** Gives an object a `signal` that is made when it is first read. */
export const withSignal = lazyField("signal");
