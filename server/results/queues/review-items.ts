import { ConflictError, InputError, NotFoundError } from "@/core/errors";
import { type GivenVerdict, type ItemQuery, type Queue, type QueueItem, reviewerLabel, type Side } from "@/core/queues";
import type { Asked } from "@/server/store/audit";
import { savePreference } from "@/server/store/queues";
import { readTrajectory } from "@/server/store/trajectory-records";
import { reviewTrajectory } from "../analysis/run-reviews";
import { plainLog } from "./plain-log";
import {
  getQueue,
  type Item,
  loadQueue,
  onLeft,
  type QueueState,
  shareOf,
  shownOpinions,
  verdictOf,
} from "./queue-state";

function itemAt({ items }: QueueState, number: number): Item {
  const item = items.find((each) => each.number === number);
  if (!item) throw new NotFoundError(`The queue has no item ${number}.`);
  return item;
}

/** An item as the asker may see it: by default, the first of their share that has no verdict from them. */
export async function readItem(asked: Asked, id: string, query: ItemQuery): Promise<{ item: QueueItem | null }> {
  const queue = await loadQueue(asked, id, query.reviewer);
  const { me, plan, settings } = queue;
  const share = shareOf(queue, me);
  const open = settings.closed ? [] : share.filter((each) => verdictOf(each, me) === null);
  const item = query.number === undefined ? open[0] : itemAt(queue, query.number);
  if (!item) return { item: null };

  const { number } = item;
  const [hidesReward, hidesVerdicts] = [plan.hide_reward && !settings.closed, plan.hide_verdicts && !settings.closed];
  const trajectories = await Promise.all(
    item.ids.map((each) => readTrajectory(asked.store, each, { blobs: "references" })),
  );
  // Both sides start with A's wording of the task, as the runs' own wordings may differ.
  const { prompt = [], label = null } = trajectories[0]?.task ?? {};
  const sides = trajectories.map((trajectory): Side => ({
    events: plainLog(trajectory.events, prompt, plan.kind === "pair"),
    answer: trajectory.answer,
    id: hidesReward || hidesVerdicts ? null : trajectory.id,
    reward: hidesReward ? null : trajectory.reward,
  }));
  const [left, given] = [plan.kind === "pair" ? onLeft(queue, number, me) : "a", verdictOf(item, me)];
  return {
    item: {
      ...{ number, label, sides: left === "a" ? sides : sides.reverse() },
      verdict: given === "a" || given === "b" ? (given === left ? "left" : "right") : given,
      note: item.opinions.find(({ reviewer }) => reviewer === me)?.note ?? "",
      others: hidesVerdicts ? null : shownOpinions(queue, item).filter(({ reviewer }) => reviewer !== me),
      previous: share.findLast((each) => each.number < number)?.number ?? null,
      next: share.find((each) => each.number > number)?.number ?? null,
      next_open: (open.find((each) => each.number > number) ?? open.find((each) => each !== item))?.number ?? null,
    },
  };
}

export async function giveVerdict(asked: Asked, id: string, given: GivenVerdict): Promise<Queue> {
  const queue = await loadQueue(asked, id, given.reviewer);
  const { me, settings } = queue;
  const { number, verdict, note, base_note } = given;
  if (settings.closed) throw new ConflictError("The queue is closed, and takes no more verdicts.");
  if (!settings.reviewers.includes(me))
    throw new InputError(
      `Only the queue's reviewers give verdicts: ${settings.reviewers.map(reviewerLabel).join(", ")}.`,
    );
  const [[trajectory = ""], edit] = [itemAt(queue, number).ids, { note, base: { note: base_note } }];
  if (queue.plan.kind === "pair") {
    if (verdict === "pass" || verdict === "fail") throw new InputError("verdict: a pair takes left, right or tie.");
    const isLeftA = onLeft(queue, number, me) === "a";
    const chosen = verdict === "left" || verdict === "right" ? ((verdict === "left") === isLeftA ? "a" : "b") : verdict;
    await savePreference(asked.store, { queueId: id, number, reviewer: me }, { ...edit, verdict: chosen });
  } else {
    if (verdict && verdict !== "pass" && verdict !== "fail") throw new InputError("verdict: must be pass or fail.");
    await reviewTrajectory(asked.store, { name: me }, { id: trajectory, ...edit, verdict });
  }
  return getQueue(asked, id, given.reviewer);
}
