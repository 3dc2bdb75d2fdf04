import { z } from "zod";
import { ConflictError, NotFoundError } from "@/core/errors";
import { type Opinion, type QueueSettings, queueSchema, queueSettingsSchema } from "@/core/queues";
import { editedText, type ReviewEdit } from "@/core/review";
import { newId } from "@/server/system/ids";
import { type Asked, auditIn } from "./audit";
import { storable, type Transaction } from "./database";
import type { ReviewQueue } from "./generated/sqlite/client";
import { holdRun } from "./runs";
import type { Store } from "./store";

const planSchema = queueSchema.pick({ kind: true, hide_reward: true, hide_verdicts: true }).extend({
  reviews_each: z.number().optional(),
  seed: z.number(),
  /** In the order of work: the ordinal of each item's trajectory, or of A's and B's. */
  items: z.array(z.array(z.number())),
  left_out: z.number(),
});
export type QueuePlan = z.output<typeof planSchema>;

export interface StoredQueue extends Pick<ReviewQueue, "id" | "revision" | "createdAt"> {
  /** The run, or A and B. */
  runIds: string[];
  settings: QueueSettings;
  plan: QueuePlan;
}

function toQueue({ runId, otherRunId, settings, plan, ...row }: ReviewQueue): StoredQueue {
  return {
    ...row,
    runIds: otherRunId === null ? [runId] : [runId, otherRunId],
    settings: queueSettingsSchema.parse(JSON.parse(settings)),
    plan: planSchema.parse(JSON.parse(plan)),
  };
}

const missing = (id: string): Error => new NotFoundError(`No queue has the id "${id}".`);

export async function insertQueue(
  store: Store,
  { runIds, settings, plan }: Pick<StoredQueue, "runIds" | "settings" | "plan">,
): Promise<string> {
  const [id, [runId = "", otherRunId]] = [newId(), runIds];
  const texts = { settings: JSON.stringify(settings), plan: JSON.stringify(plan) };
  await store.write(async (transaction) => {
    for (const each of runIds.toSorted()) await holdRun(transaction, each);
    const data = { id, runId, otherRunId, ...texts, revision: 1, createdAt: Date.now() };
    await transaction.prisma.reviewQueue.createMany({ data });
  });
  return id;
}

export async function readQueue({ prisma }: Store, id: string): Promise<StoredQueue> {
  const row = await prisma.reviewQueue.findUnique({ where: { id: storable(id) } });
  if (!row) throw missing(id);
  return toQueue(row);
}

/** Newest first. */
export async function readQueues({ prisma }: Store, runId?: string): Promise<StoredQueue[]> {
  const where = runId === undefined ? {} : { OR: [{ runId: storable(runId) }, { otherRunId: storable(runId) }] };
  return (await prisma.reviewQueue.findMany({ where, orderBy: [{ createdAt: "desc" }, { id: "asc" }] })).map(toQueue);
}

export async function saveSettings(store: Store, id: string, revision: number, settings: QueueSettings): Promise<void> {
  const data = { settings: JSON.stringify(settings), revision: { increment: 1 } };
  const { count } = await store.write(({ prisma }) => prisma.reviewQueue.updateMany({ where: { id, revision }, data }));
  if (count === 0) throw new ConflictError("Someone has changed the queue since you read it. Open it again.");
}

async function deleteQueue({ prisma }: Transaction, id: string): Promise<void> {
  await prisma.reviewQueue.deleteMany({ where: { id } });
  await prisma.preference.deleteMany({ where: { queueId: id } });
}

/** Verdicts on single trajectories stay with their run. */
export async function removeQueue({ store, caller }: Asked, id: string): Promise<void> {
  const { settings } = await readQueue(store, id);
  await store.write(async (transaction) => {
    await deleteQueue(transaction, id);
    await auditIn(transaction, caller, "deleted the review queue", settings.name);
  });
}

/** A pair's queue goes with either run. */
export async function deleteQueuesOf(transaction: Transaction, runId: string): Promise<void> {
  const query = { where: { OR: [{ runId }, { otherRunId: runId }] }, select: { id: true } };
  for (const { id } of await transaction.prisma.reviewQueue.findMany(query)) await deleteQueue(transaction, id);
}

/** By the item's number. */
export async function readPreferences({ prisma }: Store, queueId: string): Promise<Map<number, Opinion[]>> {
  const rows = await prisma.preference.findMany({ where: { queueId }, orderBy: { reviewer: "asc" } });
  const opinions = new Map<number, Opinion[]>();
  for (const { number, reviewer, verdict, note } of rows)
    opinions.set(number, [...(opinions.get(number) ?? []), { reviewer, verdict: verdict as Opinion["verdict"], note }]);
  return opinions;
}

/** Changes only the fields that are given. */
export function savePreference(
  store: Store,
  key: { queueId: string; number: number; reviewer: string },
  { verdict, ...edit }: Pick<ReviewEdit, "note" | "base"> & { verdict?: Opinion["verdict"] },
): Promise<void> {
  return store.write(async ({ prisma }) => {
    // It takes the queue's row, so that no preference outlives a deletion.
    const hold = { where: { id: key.queueId }, data: { revision: { increment: 0 } } };
    if ((await prisma.reviewQueue.updateMany(hold)).count === 0) throw missing(key.queueId);
    const where = { queueId_number_reviewer: key };
    const stored = await prisma.preference.findUnique({ where });
    const change = { verdict, note: storable(editedText({ tags: [], note: stored?.note ?? "" }, edit).note) };
    await prisma.preference.upsert({ where, create: { ...key, ...change }, update: change });
  });
}
