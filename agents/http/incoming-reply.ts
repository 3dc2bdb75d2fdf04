import type { IncomingHttpHeaders } from "node:http";
import type { Dispatcher } from "undici";
import type { AnySignal } from "../base/light-signal";

/** The server is held back once this much waits for a reader that takes it chunk by chunk. */
const BUFFERED_BYTES = 64 * 1024;

/** A reply as it arrives. undici's own wraps each in a Node stream, which costs more than the rest of a short request. */
export class IncomingReply implements Dispatcher.DispatchHandler {
  status = 0;
  headers: IncomingHttpHeaders = {};
  private waiting: Buffer[] = [];
  private waitingBytes = 0;
  private pausesAt = BUFFERED_BYTES;
  private isWhole = false;
  private failure: { error: unknown } | undefined;
  private controller: Dispatcher.DispatchController | undefined;
  private wake: (() => void) | undefined;

  constructor(private readonly signal?: AnySignal) {
    signal?.addEventListener("abort", this);
  }

  /** Resolves when the status and the headers have come. */
  async head(): Promise<this> {
    while (this.status === 0) await this.change();
    return this;
  }

  /** The whole body, or undefined as soon as it is longer than `mostBytes`. */
  async whole(mostBytes: number): Promise<Buffer | undefined> {
    this.pausesAt = Infinity;
    this.controller?.resume();
    while (!this.isWhole && this.waitingBytes <= mostBytes) await this.change();
    if (this.waitingBytes <= mostBytes) return Buffer.concat(this.waiting, this.waitingBytes);
    this.stop(new Error("The reply is too long."));
    return undefined;
  }

  /** Leaving the loop early closes the connection. */
  async *chunks(): AsyncGenerator<Buffer> {
    try {
      while (!this.isWhole || this.waiting.length > 0) {
        if (this.waiting.length === 0) await this.change();
        this.signal?.throwIfAborted();
        const ready = this.waiting;
        [this.waiting, this.waitingBytes] = [[], 0];
        this.controller?.resume();
        yield* ready;
      }
    } finally {
      if (!this.isWhole) this.stop(new Error("The reply was not read to its end."));
    }
  }

  /** The signal has aborted. */
  handleEvent(): void {
    this.stop(this.signal?.reason);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.controller = controller;
    if (this.failure) controller.abort(this.failure.error as Error);
  }

  onResponseStart(_controller: unknown, status: number, headers: IncomingHttpHeaders): void {
    if (status < 200) return;
    this.status = status;
    this.headers = headers;
    this.wake?.();
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.waiting.push(chunk);
    if ((this.waitingBytes += chunk.length) > this.pausesAt) controller.pause();
    this.wake?.();
  }

  onResponseEnd(): void {
    this.isWhole = true;
    this.settle();
  }

  onResponseError(_controller: unknown, error: unknown): void {
    this.failure ??= { error };
    this.settle();
  }

  private stop(error: unknown): void {
    if (this.isWhole || this.failure) return;
    this.onResponseError(undefined, error);
    this.controller?.abort(error as Error);
  }

  private settle(): void {
    this.signal?.removeEventListener("abort", this);
    this.wake?.();
  }

  /** Waits for more to arrive. Throws once the request has failed. */
  private change(): Promise<void> {
    if (this.failure) throw this.failure.error;
    return new Promise((resolve) => (this.wake = resolve));
  }
}
