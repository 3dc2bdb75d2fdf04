import { setTimeout as sleep } from "node:timers/promises";

/** Does the work, with a rest after each time, until the signal aborts. */
export async function repeat(restMs: number, signal: AbortSignal, work: () => Promise<unknown>): Promise<void> {
  while (!signal.aborted) {
    await work();
    await sleep(restMs, undefined, { signal }).catch(() => undefined);
  }
}
