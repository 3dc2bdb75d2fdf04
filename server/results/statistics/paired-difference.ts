import type { PairedDifference } from "@/core/comparison";
import jStat from "jstat";
import { isSameScore } from "@/core/scores";
import { criticalT } from "./estimate-mean";
import type { Interval } from "@/core/summary";
import { mcNemarP, tangoInterval } from "./mcnemar";
import { confidenceSequence } from "@/core/confidence-sequence";

export const ALPHA = 0.05;
/** A smaller p-value is reported as this, where a double would soon turn it into 0. */
export const LEAST_P = 1e-300;
/** With fewer tasks that differ, even a change in one direction on all of them has p above ALPHA. */
export const LEAST_FLIPS = Math.ceil(1 - Math.log2(ALPHA));

export type PairedTest = NonNullable<PairedDifference["test"]>;
export type Verdict = PairedDifference["verdict"];

export interface PairedScale {
  /** Each side of each pair is one trajectory that scored 0 or 1. */
  passOrFail: boolean;
  /** Scores cannot leave 0 to 1. */
  unit: boolean;
  /** The highest score less the lowest. */
  span: number;
  /** The number of pairs may have been chosen by looking at them. */
  sequential?: boolean;
}

interface Inference {
  test: PairedTest;
  p: number;
  interval: Interval | null;
}

/** B minus A, where two means that differ only by the order of their sums are equal. */
export function differenceOf(a: number, b: number): number {
  return isSameScore(a, b) ? 0 : b - a;
}

/** Every task moved by the same amount, so t has no spread to go by. The interval allows for tasks not yet seen. */
function signTest(step: number, pairs: number, span: number): Inference {
  const unseenShare = 1 - (ALPHA / 2) ** (1 / pairs);
  const half = unseenShare * (step === 0 ? span : 2 * Math.abs(step));
  const interval: Interval | null = pairs < 2 || half === 0 ? null : [step - half, step + half];
  return { test: "sign", p: step === 0 ? 1 : 2 ** (1 - pairs), interval };
}

function tTest(mean: number, stderr: number, pairs: number, flips: number): Inference {
  const degrees = pairs - 1;
  const p = jStat.ibeta(degrees / (degrees + (mean / stderr) ** 2), degrees / 2, 0.5);
  const half = criticalT(degrees) * stderr;
  // The chance that all flips go one way. With few of them, t claims more than they can show.
  return { test: "paired_t", p: Math.min(1, Math.max(p, 2 ** (1 - flips))), interval: [mean - half, mean + half] };
}

/** The test has the last word on 0, so an interval reaches it whenever the test cannot rule it out. */
function reconciled({ p, interval }: Inference, unit: boolean): Interval | null {
  if (!interval) return null;
  const [low, high] = p < ALPHA ? interval : [Math.min(interval[0], 0), Math.max(interval[1], 0)];
  return unit ? [Math.max(-1, low), Math.min(1, high)] : [low, high];
}

/** From each task's `differenceOf`. */
export function pairedDifference(differences: readonly number[], scale: PairedScale): PairedDifference {
  const pairs = differences.length;
  const wins = differences.filter((each) => each > 0).length;
  const losses = differences.filter((each) => each < 0).length;
  const counts = { wins, losses, ties: pairs - wins - losses };
  const [first] = differences;
  if (first === undefined) {
    const nothing = { difference: null, stderr: null, ci95: null };
    return { pairs, ...nothing, ...counts, p_value: null, test: null, verdict: "no_pairs" };
  }
  const gained = differences.reduce((sum, each) => sum + Math.max(0, each), 0);
  const lost = differences.reduce((sum, each) => sum - Math.min(0, each), 0);
  const mean = differenceOf(lost, gained) / pairs;
  const alike = differences.every((each) => differenceOf(first, each) === 0);
  const squares = differences.reduce((sum, each) => sum + (each - mean) ** 2, 0);
  const stderr = alike ? 0 : Math.sqrt(squares / (pairs - 1) / pairs);

  function infer(): Inference {
    if (scale.sequential) {
      const { interval, pValue } = confidenceSequence(differences, scale.unit ? [-1, 1] : undefined);
      return { test: "sequential", p: pValue(0), interval };
    }
    if (scale.passOrFail)
      return { test: "mcnemar", p: mcNemarP(wins, losses), interval: tangoInterval(wins, losses, pairs) };
    return stderr === 0 ? signTest(mean, pairs, scale.span) : tTest(mean, stderr, pairs, wins + losses);
  }
  const inference = infer();
  const ci95 = reconciled(inference, scale.unit);
  return {
    pairs,
    difference: mean,
    stderr: pairs < 2 ? null : stderr,
    ci95,
    ...counts,
    p_value: Math.max(LEAST_P, inference.p),
    test: inference.test,
    verdict: ci95 && ci95[0] > 0 ? "better" : ci95 && ci95[1] < 0 ? "worse" : "not_shown",
  };
}
