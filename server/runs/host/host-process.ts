import type { Origin } from "@/core/origin";
import type { PluginFault } from "../plugins/load-plugins";
import { blockLimitS, type Child, startChild } from "@/server/system/child";
import type { StoreLocation } from "@/server/system/store-location";
import { type FromHost, type ToHost, unpackError } from "./protocol";

const STOP_GRACE_MS = 5000;

export interface HostCallOptions<Progress> {
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

interface OpenCall extends HostCallOptions<unknown> {
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** The host ended during a call without having been told to, so the call may or may not have taken effect. */
export class HostDiedError extends Error {}

/** One host process, as its parent sees it. */
export class HostProcess {
  alive = true;
  private readonly calls = new Map<number, OpenCall>();
  private readonly ready: Promise<Child<ToHost>>;
  private child: Child<ToHost> | undefined;
  private nextId = 0;
  private users = 0;
  private retired = false;

  constructor(
    private readonly location: StoreLocation,
    private readonly origin: Origin,
    files: string[],
  ) {
    this.ready = this.start(files, []);
    this.ready.catch(() => (this.alive = false));
  }

  async call(method: string, input: unknown, options: HostCallOptions<unknown>): Promise<unknown> {
    const id = this.nextId++;
    const abort = (): void => this.child?.send({ type: "abort", id });
    this.users++;
    try {
      const child = await this.ready;
      options.signal?.throwIfAborted();
      options.signal?.addEventListener("abort", abort);
      child.send({ type: "call", id, method, input });
      return await new Promise((resolve, reject) => this.calls.set(id, { ...options, resolve, reject }));
    } finally {
      options.signal?.removeEventListener("abort", abort);
      this.calls.delete(id);
      if (--this.users === 0 && this.retired) void this.stop();
    }
  }

  /** Stops once its calls have ended. */
  retire(): void {
    this.retired = true;
    if (this.users === 0) void this.stop();
  }

  async stop(mayBecomeRunner = false): Promise<void> {
    this.alive = false;
    const { child } = this;
    if (!child) return;
    child.send({ type: "stop", mayBecomeRunner });
    const patience = setTimeout(child.kill, STOP_GRACE_MS);
    await child.ended;
    clearTimeout(patience);
  }

  /** A file that hangs or ends the process as it loads becomes a fault, and the host starts again without it. */
  private async start(files: string[], faults: PluginFault[]): Promise<Child<ToHost>> {
    let loading: { file: string; timer: NodeJS.Timeout } | undefined;
    let hung = false;
    let announce: (ready: undefined) => void;
    const announced = new Promise<undefined>((resolve) => (announce = resolve));
    const child = startChild<ToHost, FromHost>("host", this.location, (message) => {
      if (message.type === "ready") return announce(undefined);
      if (message.type !== "loading") return this.receive(message);
      clearTimeout(loading?.timer);
      const giveUp = (): void => {
        hung = true;
        child.kill();
      };
      loading = { file: message.file, timer: setTimeout(giveUp, blockLimitS() * 1000) };
    });
    this.child = child;
    child.send({ type: "start", origin: this.origin, files, faults });

    const early = await Promise.race([announced, child.ended]);
    clearTimeout(loading?.timer);
    if (early) {
      if (!loading || !this.alive) throw new Error(`The process that loads plugins ${early.description}`);
      const { file } = loading;
      const message = hung
        ? `did not finish loading in ${blockLimitS()} s`
        : `while it loaded, the process ${early.description}`;
      return this.start(
        files.filter((each) => each !== file),
        [...faults, { file, message }],
      );
    }
    void child.ended.then(({ description }) => {
      const Ended = this.alive ? HostDiedError : Error;
      this.alive = false;
      for (const call of this.calls.values()) call.reject(new Ended(`The process that runs agents ${description}`));
    });
    return child;
  }

  private receive(message: Extract<FromHost, { id: number }>): void {
    const call = this.calls.get(message.id);
    if (message.type === "progress") call?.onProgress?.(message.value);
    else if (message.type === "result") call?.resolve(message.value);
    else call?.reject(unpackError(message.error));
  }
}
