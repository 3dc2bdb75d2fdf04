import { isLive } from "@/core/outcomes";
import type { RunSummary } from "@/core/summary";

type Progressing = Pick<RunSummary, "status"> & Partial<Pick<RunSummary, "running">>;

/** How long a screen waits for figures before it shows what it can without them. */
export const FIGURES_WAIT_MS = 250;

/** A `refetchInterval`. */
export function pollWhileLive(run: Progressing, everyMs: number): number | false {
  return isLive(run) || (run.running ?? 0) > 0 ? everyMs : false;
}

export function finishedCount({
  scored,
  unscored,
  failed,
}: Pick<RunSummary, "scored" | "unscored" | "failed">): number {
  return scored + unscored + failed;
}
