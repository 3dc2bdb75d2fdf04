import type { PairedDifference } from "@/core/comparison";
import { counted } from "@/core/counted";
import { groupedBy, sumOf } from "@/core/lists";
import type { OptimizationResult, OptimizeOptions } from "@/core/optimization";
import { inputHashOf } from "@/server/datasets/task-identity";
import { ordinalsWhere } from "@/server/results/analysis/ordinals";
import { STATUS } from "@/server/results/analysis/run-table";
import { changeIn, compareResults, jointRange } from "@/server/results/compare/compare-results";
import { describeDifference } from "@/server/results/compare/describe-difference";
import { isScoredPair, type TaskPair } from "@/server/results/compare/pair-tasks";
import { type PairedRuns, pairRuns } from "@/server/results/compare/paired-runs";
import type { RunResults } from "@/server/results/compare/task-results";
import { differenceOf, pairedDifference, type PairedScale } from "@/server/results/statistics/paired-difference";
import type { Store } from "@/server/store/store";
import type { GroupedPlace } from "./held-out";

const SIDES = { a: "the original", b: "the winner" };

type GroupOf = (pair: TaskPair) => string;

/** Copies of a task rise and fall together, so they are one piece of evidence. The mean stays that of all the pairs. */
function byGroup(
  pairs: readonly TaskPair[],
  groupOf: GroupOf,
  change: (pair: TaskPair) => number,
  scale: Omit<PairedScale, "passOrFail">,
): PairedDifference {
  const totals = new Map<string, number>();
  for (const pair of pairs) totals.set(groupOf(pair), (totals.get(groupOf(pair)) ?? 0) + change(pair));
  const weighted = [...totals.values()].map((total) => (total * totals.size) / pairs.length);
  return pairedDifference(weighted, { ...scale, passOrFail: false });
}

/** The runs' ordinary comparison, unless some of the pairs are duplicates. */
function scoreDifference({ a, b, shared }: PairedRuns, groupOf: GroupOf): PairedDifference {
  const pairs = shared.filter(isScoredPair);
  if (new Set(pairs.map(groupOf)).size === pairs.length) return compareResults(a, b, SIDES, shared);
  const { unit, low, high } = jointRange(a, b);
  return byGroup(pairs, groupOf, changeIn, { unit, span: high - low });
}

/** As if the winner had got the lowest score wherever it got none. */
function withBreakdownsFailed(runs: PairedRuns): PairedRuns {
  const { low } = jointRange(runs.a, runs.b);
  const shared = runs.shared.map(({ a, b }) => ({
    a,
    b: { ...b, scored: b.scored + b.missing, sum: b.sum + b.missing * low, missing: 0 },
  }));
  return { ...runs, shared };
}

/** By task: what the agent spent on a scored trajectory. NaN where a price is unknown. */
function spendByTask({ view: { table } }: RunResults, unit: "cost" | "tokens"): Map<number, number> {
  const { counts, reals } = table;
  const scored = ordinalsWhere(table, (at) => table.status[at] === STATUS.scored);
  const spendAt = (at: number): number =>
    unit === "cost" ? (reals.cost[at] ?? NaN) : (counts.input_tokens[at] ?? 0) + (counts.output_tokens[at] ?? 0);
  const spends = groupedBy(scored, (at) => counts.task_index[at] ?? 0, spendAt);
  return new Map([...spends].map(([task, each]) => [task, sumOf(each) / each.length]));
}

function saving({ a, b, shared }: PairedRuns, groupOf: GroupOf): { isShown: boolean; words: string } {
  const dollars = (run: RunResults): number => sumOf([...spendByTask(run, "cost").values()]);
  const unit = dollars(a) > 0 && dollars(b) >= 0 ? "cost" : "tokens";
  const [before, after, pairs] = [spendByTask(a, unit), spendByTask(b, unit), shared.filter(isScoredPair)];
  const was = (pair: TaskPair): number => before.get(pair.a.taskIndex) ?? 0;
  const saved = (pair: TaskPair): number => differenceOf(after.get(pair.b.taskIndex) ?? 0, was(pair));
  const { verdict } = byGroup(pairs, groupOf, saved, { unit: false, span: 0 });
  const share = sumOf(pairs.map(saved)) / (sumOf(pairs.map(was)) || Infinity);
  const words = `${Math.abs(100 * share).toFixed(0)}% ${share < 0 ? "more" : "less"} in ${unit === "cost" ? "dollars" : unit}`;
  return { isShown: verdict === "better", words };
}

type Judgement = Pick<OptimizationResult, "verdict" | "sentence" | "difference" | "ci95" | "p_value">;

export const NO_WINNER: Pick<Judgement, "verdict" | "sentence"> = {
  verdict: "not_shown",
  sentence: "No gain shown: no candidate beat the original, so the agent stays as it is.",
};

/** The verdict is the paired comparison of the two runs, and nothing that the search measured. */
export async function judge(
  store: Store,
  [baseline, best]: [string, string],
  { goal, margin }: OptimizeOptions,
  heldOut: readonly GroupedPlace[],
): Promise<Judgement & { warnings: string[] }> {
  const runs = await pairRuns(store, baseline, best);
  const groups = new Map(heldOut.map(({ input, group }) => [input, group]));
  const groupOf: GroupOf = ({ a: { identity } }) => groups.get(inputHashOf(identity)) ?? identity;
  const { pairs, difference_bounds: bounds, notices, unit_scores } = compareResults(runs.a, runs.b, SIDES, runs.shared);
  const found = scoreDifference(runs, groupOf);
  const { difference, ci95, p_value } = found;
  const text = describeDifference(found, unit_scores, SIDES);
  const cheaper = goal === "cheaper" ? saving(runs, groupOf) : undefined;
  const floor = cheaper ? -margin : 0;
  const clears = ({ ci95 }: PairedDifference): boolean => ci95 !== null && ci95[0] > floor;
  // A winner that breaks down on the hard tasks would look better on the rest.
  const isSafe = bounds === null || (bounds[0] > floor && clears(scoreDifference(withBreakdownsFailed(runs), groupOf)));
  const isBetter = clears(found) && isSafe && cheaper?.isShown !== false;
  const [shown, unshown] = cheaper
    ? ["As good, and cheaper", "Not shown to be as good and cheaper"]
    : ["Better", "No gain shown"];
  const opening = isBetter ? shown : unshown;
  const different = found.pairs < pairs ? ` (${found.pairs} without their duplicates)` : "";
  const figures = `scores ${text.difference} against the original (95% interval ${text.interval})`;
  const doubt = clears(found) && !isSafe ? ", which the trajectories without a score could undo" : "";
  const spends = cheaper ? ` and spends ${cheaper.words}` : "";
  const sentence = `${opening}: on ${counted(pairs, "held-out task")}${different}, the winner ${figures}${spends}${doubt}.`;
  return {
    ...{ verdict: isBetter ? "better" : "not_shown", difference, ci95, p_value },
    sentence: pairs > 0 ? sentence : `${opening}: no held-out task has a score in both runs.`,
    warnings: notices.filter(({ code }) => code === "left_out").map(({ message }) => message),
  };
}
