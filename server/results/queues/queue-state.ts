import { NotFoundError } from "@/core/errors";
import type { Opinion, Queue, QueueList, QueueListQuery, Share } from "@/core/queues";
import { type RunRecord, trajectoryId } from "@/core/run-record";
import type { Asked } from "@/server/store/audit";
import { readPreferences, readQueue, readQueues, type StoredQueue } from "@/server/store/queues";
import { readReviews } from "@/server/store/reviews";
import { getRun } from "@/server/store/runs";
import { inSeededOrder } from "@/server/system/seeded-order";
import { loadRunTable } from "../analysis/load-run-table";
import { type RunTable, STATUS } from "../analysis/run-table";

export interface Item {
  number: number;
  /** The trajectory, or A's and B's. */
  ids: string[];
  task: number;
  /** Of the queue's reviewers. */
  opinions: Opinion[];
}

export interface QueueState extends StoredQueue {
  runs: RunRecord[];
  items: Item[];
  /** The reviewer who is asking, who may not be one of this queue's. */
  me: string;
}

export const isAnswered = ({ status }: RunTable, at: number): boolean =>
  status[at] === STATUS.scored || status[at] === STATUS.unscored;

export const verdictOf = ({ opinions }: Item, name: string): Opinion["verdict"] =>
  opinions.find(({ reviewer }) => reviewer === name)?.verdict ?? null;

async function stateOf({ store, caller }: Asked, queue: StoredQueue, givenName = ""): Promise<QueueState> {
  const { id, runIds, plan, settings } = queue;
  const runs = await Promise.all(runIds.map((runId) => getRun(store, runId)));
  const tables = await Promise.all(runs.map(async (run) => (await loadRunTable(store, run)).table));
  const { attempt = [], task_index = [] } = tables[0]?.counts ?? {};
  const isPair = plan.kind === "pair";
  const given: ReadonlyMap<number, Opinion[]> = isPair
    ? await readPreferences(store, id)
    : await readReviews(store, runIds[0] ?? "", (at) => attempt[at]);
  const items = plan.items.flatMap((ordinals, at): Item[] => {
    // Traces expire.
    if (!tables.every((table, side) => isAnswered(table, ordinals[side] ?? -1))) return [];
    const [number, first = 0] = [at + 1, ordinals[0]];
    const opinions = (given.get(isPair ? number : first) ?? [])
      .filter(({ reviewer }) => settings.reviewers.includes(reviewer))
      .map(({ reviewer, verdict, note }) => ({ reviewer, verdict, note }));
    const ids = runIds.map((runId, side) => trajectoryId(runId, ordinals[side] ?? 0));
    return [{ number, ids, task: task_index[first] ?? 0, opinions }];
  });
  return { ...queue, runs, items, me: caller.name || givenName };
}

/** Only a caller without a name of their own may give one. */
export async function loadQueue(asked: Asked, id: string, givenName?: string): Promise<QueueState> {
  return stateOf(asked, await readQueue(asked.store, id), givenName);
}

function reviewsEach({ plan, settings }: StoredQueue): number {
  return Math.min(plan.reviews_each ?? Infinity, settings.reviewers.length);
}

/** Items are dealt round the table in order, so that the start of a sample fills first and neighbours overlap. */
export function shareOf(queue: QueueState, name: string): Item[] {
  const { reviewers } = queue.settings;
  const [seat, each] = [reviewers.indexOf(name), reviewsEach(queue)];
  if (seat < 0) return [];
  return queue.items.filter((item) => {
    const isDealt = (item.number - 1 - seat + reviewers.length + each - 1) % reviewers.length < each;
    const given = item.opinions.filter(({ verdict }) => verdict !== null).length;
    return verdictOf(item, name) !== null || (isDealt && given < each);
  });
}

export function progressOf(queue: QueueState, reviewer: string): Share {
  const share = shareOf(queue, reviewer);
  return { reviewer, done: share.filter((item) => verdictOf(item, reviewer) !== null).length, of: share.length };
}

/** Each reviewer has their own sides, so that a shared habit of choosing the left does not look like agreement. */
export function onLeft({ plan }: StoredQueue, number: number, reviewer: string): "a" | "b" {
  return inSeededOrder(["a", "b"] as const, `sides ${plan.seed} ${number} ${reviewer}`, String)[0] ?? "a";
}

export function shownOpinions(queue: StoredQueue, { number, opinions }: Item): Opinion[] {
  if (queue.plan.kind !== "pair") return opinions;
  return opinions.map((opinion) => ({ ...opinion, on_left: onLeft(queue, number, opinion.reviewer) }));
}

function describe(queue: QueueState): Queue {
  const { id, settings, plan, revision } = queue;
  const shares = settings.reviewers.map((reviewer) => progressOf(queue, reviewer));
  return {
    ...{ id, ...settings, kind: plan.kind, hide_reward: plan.hide_reward, hide_verdicts: plan.hide_verdicts },
    ...{ items: queue.items.length, reviews_each: reviewsEach(queue), shares, revision, created_at: queue.createdAt },
    run_id: plan.kind === "pair" ? null : (queue.runIds[0] ?? null),
    mine: shares.find(({ reviewer }) => reviewer === queue.me) ?? null,
  };
}

export async function getQueue(asked: Asked, id: string, givenName?: string): Promise<Queue> {
  return describe(await loadQueue(asked, id, givenName));
}

export async function listQueues(asked: Asked, query: QueueListQuery): Promise<QueueList> {
  const { run_id, mine, reviewer, limit, offset } = query;
  const me = asked.caller.name || reviewer;
  const stored = await readQueues(asked.store, run_id);
  const chosen = mine
    ? stored.filter(({ settings }) => !settings.closed && (!me || settings.reviewers.includes(me)))
    : stored.slice(offset, offset + limit);
  const queues: Queue[] = [];
  for (const queue of chosen) {
    try {
      queues.push(describe(await stateOf(asked, queue, reviewer)));
    } catch (error) {
      // Its run has just been deleted.
      if (!(error instanceof NotFoundError)) throw error;
    }
  }
  if (!mine) return { items: queues, total: stored.length };
  const open = queues.filter((queue) => (queue.mine ? [queue.mine] : queue.shares).some(({ done, of }) => done < of));
  return { items: open.slice(offset, offset + limit), total: open.length };
}
