import { readFileSync } from "node:fs";
import { processStatus } from "@/agents/sandbox/base/owner";

const TICK_MS = 1000;

export interface Watchdog {
  /** The process has shown that its event loop turns. Nothing is counted before the first call. */
  pulse(): void;
  stop(): void;
}

/** How long the process has waited for a core, where Linux says so. */
function starvedS(pid: number): number {
  try {
    return Number(readFileSync(`/proc/${pid}/schedstat`, "utf8").split(" ")[1]) / 1e9 || 0;
  } catch {
    return 0;
  }
}

/** Stopped by a signal or a debugger, where Linux says so. */
const isSuspended = (pid: number): boolean => /^t$/i.test(processStatus(pid).state);

/**
 * Calls `onSilent` once a process has been silent for `limitS`, leaving out what a busy machine is to blame for.
 * If it was seen suspended meanwhile, its own code is not to blame either.
 */
export function watchForBlocking(pid: number, limitS: number, onSilent: (wasSuspended: boolean) => void): Watchdog {
  // Ticks are counted, not timed, so that a machine that slept does not look like a blocked process.
  let missed: number | undefined;
  let starvedBefore = 0;
  let wasSuspended = false;
  const timer = setInterval(() => {
    if (missed === undefined || ++missed < 2) return;
    if (missed === 2) [starvedBefore, wasSuspended] = [starvedS(pid), false];
    wasSuspended ||= isSuspended(pid);
    if (missed - (starvedS(pid) - starvedBefore) > limitS) onSilent(wasSuspended);
  }, TICK_MS).unref();
  return { pulse: () => void (missed = 0), stop: () => clearInterval(timer) };
}
