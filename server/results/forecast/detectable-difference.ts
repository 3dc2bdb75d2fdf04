import jStat from "jstat";
import { Z_95 } from "../statistics/estimate-mean";
import { ALPHA } from "../statistics/paired-difference";

const POWER = 0.8;
// Beyond this many tasks the normal approximation's power is within a point of the exact one.
const MOST_EXACT_TASKS = 300;

/** Of the tasks that a change leaves alone, the share assumed to flip between two runs, half each way. */
export const CHANCE_FLIPS = 0.2;

const discordantShare = (gain: number): number => gain + CHANCE_FLIPS * (1 - gain);

function atMost(count: number, of: number, chance: number): number {
  if (count < 0) return 0;
  return count >= of ? 1 : jStat.ibeta(1 - chance, of - count, count + 1);
}

function exactPower(tasks: number, gain: number): number {
  const discordant = discordantShare(gain);
  const lossShare = (discordant - gain) / 2 / discordant;
  let [power, mostLosses] = [0, -1];
  for (let flips = 1; flips <= tasks; flips++) {
    while (2 * atMost(mostLosses + 1, flips, 0.5) <= ALPHA) mostLosses++;
    const chanceOfFlips = atMost(flips, tasks, discordant) - atMost(flips - 1, tasks, discordant);
    power += chanceOfFlips * atMost(mostLosses, flips, lossShare);
  }
  return power;
}

function approximatePower(tasks: number, gain: number): number {
  const discordant = discordantShare(gain);
  // 1 / tasks is the continuity correction.
  const margin = (gain - 1 / tasks) * Math.sqrt(tasks) - Z_95 * Math.sqrt(discordant);
  return jStat.normal.cdf(margin / Math.sqrt(discordant - gain ** 2), 0, 1);
}

/**
 * The smallest gain in pass rate that McNemar's exact test on this many paired tasks finds 4 times in 5, two-sided
 * at 5%. Null when even a gain on every task would not show.
 */
export function detectableDifference(tasks: number): number | null {
  const powerOf = tasks <= MOST_EXACT_TASKS ? exactPower : approximatePower;
  let [low, high] = [0, 1];
  while (high - low > 1e-5) {
    const middle = (low + high) / 2;
    if (powerOf(tasks, middle) >= POWER) high = middle;
    else low = middle;
  }
  return high < 1 ? high : null;
}
