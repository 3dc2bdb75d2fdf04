import jStat from "jstat";
import { z } from "zod";
import type { Finding } from "@/core/blame";

// A place is a number of recorded steps kept: 0 is the start. Step k lies between the places k - 1 and k.

export const trySchema = z.object({
  from: z.number(),
  /** The last place that it shared with the record. It is a fair try from there too, and from each place between. */
  reach: z.number(),
  /** Null when it gave no score. */
  passed: z.boolean().nullable(),
  cause: z.string().nullish(),
});
export type Try = z.output<typeof trySchema>;

export interface Count {
  tries: number;
  passed: number;
}

export type Conclusion = { finding: "step"; step: number } | { finding: Exclude<Finding, "step"> };

/** The start, and the two sides of the suspect, may be tried this many times as often as other places. */
const DECISIVE = 3;
/** The same for the place before an odd step, while no try has passed. */
const BEFORE_ODD = 6;
/** How sure it must be that a step halved the chance: to stop early, and to name it when the tries are used up. */
const [CLEAR, LIKELY] = [0.98, 0.75];
/** The share of the earlier chance that one step must have lost, to stand out from a slow decline. */
const STANDS_OUT = 0.5;
/** Once one step is this likely to be the one, the search stops looking elsewhere. */
const SUSPECT = 0.7;
/** Under this chance, the tries allowed seldom show that it was halved. */
const RARE = 0.25;
const MOST_UNSCORED = 4;
const GRID = 50;

export function countAt(tries: readonly Try[], place: number): Count {
  const fair = tries.filter(({ from, reach, passed }) => passed !== null && from <= place && place <= reach);
  return { tries: fair.length, passed: fair.filter(({ passed }) => passed).length };
}

const rateOf = ({ tries, passed }: Count): number => (tries === 0 ? 0 : passed / tries);

/** What a step may do to the chance, each with its prior weight. Most often it leaves none. */
const FALLS = [0.03, 0.06, 0.1, 0.15, 0.22, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97].flatMap((before) =>
  [
    { left: 0.001, weight: 0.7 },
    { left: 0.1, weight: 0.2 },
    { left: 0.35, weight: 0.1 },
  ].map(({ left, weight }) => ({ before, after: before * left, weight })),
);

const logLikelihood = (chance: number, { tries, passed }: Count): number =>
  passed * Math.log(chance) + (tries - passed) * Math.log(1 - chance);

/** The probability that the chance after a step is under half of that before it, from Jeffreys' priors. */
function halvedChance(before: Count, after: Count): number {
  const below = ({ tries, passed }: Count, chance: number): number =>
    chance <= 0 ? 0 : chance >= 1 ? 1 : jStat.ibeta(chance, passed + 0.5, tries - passed + 0.5);
  let sum = 0;
  for (let at = 0; at < GRID; at++)
    sum += (below(before, (at + 1) / GRID) - below(before, at / GRID)) * below(after, (at + 0.5) / GRID / 2);
  return sum;
}

/** For each step from the first, how likely it is the one that divides a fair chance from a poor one. */
function weighSteps(tries: readonly Try[], steps: number): number[] {
  const logs = Array.from({ length: steps }, (_, place) => {
    const [before, after] = [
      { tries: 0, passed: 0 },
      { tries: 0, passed: 0 },
    ];
    let [passParts, isRepeatable] = [false, false];
    for (const { from, reach, passed } of tries) {
      // A pass vouches for all that it shared with the record; a failure may have been lost anywhere after it began.
      const side = (passed ? reach : from) <= place ? before : after;
      side.tries++;
      side.passed += Number(passed);
      passParts ||= passed === true && reach === place;
      isRepeatable ||= from < reach && from <= place && place <= reach;
    }
    // Where the model can repeat itself, a pass that leaves the record points at the step where it did.
    const hint = passParts && isRepeatable ? steps : 1;
    return FALLS.map(
      (fall) => Math.log(fall.weight * hint) + logLikelihood(fall.before, before) + logLikelihood(fall.after, after),
    );
  });
  const most = Math.max(...logs.map((each) => Math.max(...each)));
  const weights = logs.map((each) => each.reduce((sum, log) => sum + Math.exp(log - most), 0));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}

/** The place before the first step that tries mostly do not repeat, provided that they do repeat later ones. */
function beforeOddStep(tries: readonly Try[], steps: number): number | undefined {
  const place = Array.from({ length: steps }, (_, at) => at).find(
    (at) => 2 * tries.filter(({ reach }) => reach === at).length >= countAt(tries, at).tries,
  );
  const later = tries.filter(({ from }) => from > (place ?? steps));
  const repeated = later.reduce((sum, { from, reach }) => sum + reach - from, 0);
  return repeated > later.length / 2 ? place : undefined;
}

/** The place to try next, or the conclusion. It depends only on the tries so far, so a search resumes exactly. */
export function nextMove(tries: readonly Try[], steps: number, most: number): number | Conclusion {
  const scored = tries.filter(({ passed }) => passed !== null);
  if (tries.length - scored.length >= Math.max(MOST_UNSCORED, scored.length)) return { finding: "unknown" };
  const hasRoom = (place: number, times = 1): boolean =>
    scored.filter(({ from }) => from === place).length < most * times;

  if (!scored.some(({ passed }) => passed)) {
    if (hasRoom(0)) return 0;
    // A trajectory may have got past its hardest steps by luck, and failed later.
    const later = [Math.floor(steps / 2), steps - 1].find((place) => place > 0 && hasRoom(place, 0.5));
    if (later !== undefined) return later;
    // A rare pass is likeliest, and cheapest, with the usual steps kept and the odd one tried again.
    const odd = beforeOddStep(scored, steps);
    if (odd !== undefined && hasRoom(odd, BEFORE_ODD)) return odd;
    return hasRoom(0, steps > 1 ? DECISIVE : 2) ? 0 : { finding: "from_start" };
  }
  const whole = countAt(scored, steps);
  if (steps === 0 || (whole.passed >= 3 && rateOf(whole) >= 0.5)) return { finding: "not_reproduced" };

  const weights = weighSteps(scored, steps);
  const step = weights.indexOf(Math.max(...weights)) + 1;
  const mayGoOn = scored.length < most * (Math.log2(steps) + 3 * DECISIVE);
  if (mayGoOn && (weights[step - 1] ?? 0) < SUSPECT) {
    // A try from a place tells the steps up to it from those after it, so the best place halves the weight.
    let upTo = 0;
    const splits = weights.map((weight, at) => ({ place: at + 1, lean: Math.abs((upTo += weight) - 0.5) }));
    const [split] = splits.filter(({ place, lean }) => lean < 0.45 && hasRoom(place)).sort((a, b) => a.lean - b.lean);
    if (split) return split.place;
  }

  const [before, after] = [countAt(scored, step - 1), countAt(scored, step)];
  const sureness = halvedChance(before, after);
  const earlier = scored.filter(({ from }) => from < step / 2);
  const level = earlier.filter(({ passed }) => passed).length / Math.max(1, earlier.length);
  const standsOut = rateOf(before) - rateOf(after) >= STANDS_OUT * level;
  if (sureness >= CLEAR && standsOut && before.passed >= Math.min(3, most)) return { finding: "step", step };
  // Passes may be too rare to show a fall in their rate. It is enough that all of them avoid a step that is itself odd.
  const isAvoided = before.passed > 0 && !scored.some(({ passed, reach }) => passed && reach >= step);
  if (isAvoided && rateOf(before) < RARE && beforeOddStep(scored, steps) === step - 1)
    return hasRoom(step, DECISIVE) ? step : { finding: "step", step };
  // Whether it stands out hangs on the earlier chance, which the first pass or two overstate.
  if (sureness >= LIKELY && !standsOut && hasRoom(0, DECISIVE)) return 0;
  const sides = before.tries <= after.tries ? [step - 1, step] : [step, step - 1];
  const side = sides.find((place) => hasRoom(place, DECISIVE));
  if (mayGoOn && side !== undefined) return side;
  if (sureness >= LIKELY && hasRoom(0)) return 0;
  return sureness >= LIKELY && standsOut ? { finding: "step", step } : { finding: "no_step" };
}
