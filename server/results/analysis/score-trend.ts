import { groupedBy } from "@/core/lists";
import type { ScoreTrend } from "@/core/score-rule";
import { readTimedScores } from "@/server/store/score-rules";
import { viewRun } from "@/server/store/score-views";
import type { Store } from "@/server/store/store";
import { estimateMean } from "../statistics/estimate-mean";
import { loadRunTable } from "./load-run-table";

const MOST_PERIODS = 48;
const PERIODS_MS = [1, 5, 15, 60, 360, 1440, 10_080, 43_200, 525_600].map((minutes) => minutes * 60_000);

function trendOf(timed: readonly [time: number, score: number][]): ScoreTrend {
  const first = timed.reduce((least, [time]) => Math.min(least, time), Infinity);
  const last = timed.reduce((most, [time]) => Math.max(most, time), 0);
  const period = PERIODS_MS.find((each) => last - first < each * MOST_PERIODS) ?? last - first;
  const unit = timed.every(([, score]) => score >= 0 && score <= 1);
  const startOf = ([time]: [number, number]): number => Math.floor(time / period) * period;
  const periods = [...groupedBy(timed, startOf, ([, score]) => score)]
    .sort(([a], [b]) => a - b)
    .map(([from, scores]) => {
      const { mean, ci95 } = estimateMean(scores, unit);
      return { from, scored: scores.length, mean, ci95 };
    });
  return { period_ms: period, unit_scores: unit, periods };
}

/** A further score by when its trajectories ended. A period with no verdict is left out. */
export async function scoreTrend(store: Store, runId: string, score: string): Promise<ScoreTrend> {
  const { memo } = await loadRunTable(store, await viewRun(store, runId, score));
  return memo("trend", async () => trendOf(await readTimedScores(store, runId, score)));
}
