import type { Preference, QueueResults, ResultsQuery } from "@/core/queues";
import type { RunRecord } from "@/core/run-record";
import type { Asked } from "@/server/store/audit";
import { estimateMean } from "../statistics/estimate-mean";
import { krippendorffAlpha } from "../statistics/krippendorff";
import { type Item, loadQueue, progressOf, type QueueState, shownOpinions } from "./queue-state";

const verdictsOn = ({ opinions }: Item): string[] => opinions.flatMap(({ verdict }) => verdict ?? []);
const named = ({ id, name, frozen }: RunRecord): Preference["a"] => ({ run_id: id, name, simulated: frozen.simulated });

/** A task counts once however many reviewed it, since their verdicts are not independent. */
function preferenceIn({ runs: [a, b], items, plan }: QueueState): Preference | null {
  if (!a || !b) return null;
  const pointsOf = (verdict: string): number => (verdict === "tie" ? 0.5 : Number(verdict === "b"));
  const leanings = items
    .map(verdictsOn)
    .filter(({ length }) => length > 0)
    .map((verdicts) => verdicts.reduce((sum, verdict) => sum + pointsOf(verdict), 0) / verdicts.length);
  const { mean, ci95 } = estimateMean(leanings, true);
  const [low, high] = ci95 ?? [0, 1];
  const count = (sign: number): number => leanings.filter((leaning) => Math.sign(leaning - 0.5) === sign).length;
  return {
    ...{ a: named(a), b: named(b), tasks: leanings.length, left_out: plan.left_out },
    ...{ for_a: count(-1), for_b: count(1), tied: count(0), share_b: mean, ci95 },
    preferred: low > 0.5 ? "b" : high < 0.5 ? "a" : "not_shown",
  };
}

export async function queueResults(
  asked: Asked,
  id: string,
  { reviewer, limit, offset }: ResultsQuery,
): Promise<{ results: QueueResults | null }> {
  const queue = await loadQueue(asked, id, reviewer);
  const { done, of } = progressOf(queue, queue.me);
  if (queue.plan.hide_verdicts && !queue.settings.closed && done < of) return { results: null };
  const differing = queue.items.filter((item) => new Set(verdictsOn(item)).size > 1);
  return {
    results: {
      agreement: krippendorffAlpha(queue.items.map((item) => ({ values: verdictsOn(item), cluster: item.task }))),
      preference: preferenceIn(queue),
      differing_total: differing.length,
      differing: differing
        .slice(offset, offset + limit)
        .map((item) => ({ number: item.number, ids: item.ids, opinions: shownOpinions(queue, item) })),
    },
  };
}
