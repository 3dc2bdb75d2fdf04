import type { Comparison, PairedMeans } from "@/core/comparison";
import type { Interval } from "@/core/summary";
import { differenceOf, pairedDifference } from "../statistics/paired-difference";
import type { ScoreRange } from "../analysis/task-scores";
import { comparisonNotices } from "./comparison-notices";
import { A_AND_B, describeDifference, type DifferenceText } from "./describe-difference";
import { bySources, isScoredPair, pairTasks, type TaskPair } from "./pair-tasks";
import { meanOf, type TaskResult, type TaskResults } from "./task-results";

export interface DescribedDifference extends PairedMeans {
  text: DifferenceText;
}

export interface ResultComparison extends DescribedDifference, Comparison {
  /** Every score of both sides lies in 0 to 1. */
  unit_scores: boolean;
  /** Scored or not. `pairs` counts those with a score on both sides. */
  shared_tasks: number;
  /** Empty unless the pairs come from several. */
  data_sources: (DescribedDifference & { name: string })[];
}

export function jointRange({ range: a }: TaskResults, { range: b }: TaskResults): ScoreRange {
  return { low: Math.min(a.low, b.low), high: Math.max(a.high, b.high), unit: a.unit && b.unit };
}

export function changeIn({ a, b }: TaskPair): number {
  return differenceOf(meanOf(a), meanOf(b));
}

const isPassOrFail = ({ scored, sum }: TaskResult): boolean => scored === 1 && (sum === 0 || sum === 1);

function describePairs(
  shared: readonly TaskPair[],
  range: ScoreRange,
  sequential: boolean | undefined,
  names = A_AND_B,
): DescribedDifference {
  const pairs = shared.filter(isScoredPair);
  const passOrFail = range.unit && pairs.every(({ a, b }) => isPassOrFail(a) && isPassOrFail(b));
  const paired = pairedDifference(pairs.map(changeIn), {
    passOrFail,
    unit: range.unit,
    span: range.high - range.low,
    sequential,
  });
  const meanIn = (side: "a" | "b"): number | null =>
    pairs.length === 0 ? null : pairs.reduce((sum, pair) => sum + meanOf(pair[side]), 0) / pairs.length;
  return { ...paired, mean_a: meanIn("a"), mean_b: meanIn("b"), text: describeDifference(paired, range.unit, names) };
}

function differenceBounds(shared: readonly TaskPair[], { low, high }: ScoreRange): Interval | null {
  const ended = shared.filter(({ a, b }) => a.scored + a.missing > 0 && b.scored + b.missing > 0);
  if (!ended.some(({ a, b }) => a.missing + b.missing > 0)) return null;
  const filled = ({ sum, scored, missing }: TaskResult, score: number): number =>
    (sum + missing * score) / (scored + missing);
  const differenceWith = (ofA: number, ofB: number): number =>
    ended.reduce((sum, { a, b }) => sum + filled(b, ofB) - filled(a, ofA), 0) / ended.length;
  return [differenceWith(high, low), differenceWith(low, high)];
}

/** B against A, task by task. */
export function compareResults(
  a: TaskResults,
  b: TaskResults,
  names = A_AND_B,
  shared: readonly TaskPair[] = pairTasks(a, b),
): ResultComparison {
  const range = jointRange(a, b);
  const sequential = a.sequential || b.sequential;
  const groups = a.sources.length > 1 || b.sources.length > 1 ? bySources(shared) : [];
  return {
    ...describePairs(shared, range, sequential, names),
    unit_scores: range.unit,
    shared_tasks: shared.length,
    only_a: a.tasks.length - shared.length,
    only_b: b.tasks.length - shared.length,
    difference_bounds: differenceBounds(shared, range),
    data_sources: (groups.length > 1 ? groups : []).map((group) => ({
      name: [...new Set([a.sources[group.a]?.name, b.sources[group.b]?.name])].join(" → "),
      ...describePairs(group.pairs, range, sequential, names),
    })),
    notices: comparisonNotices({ a, b, shared, names }),
  };
}
