import { ConflictError, NotFoundError } from "@/core/errors";
import {
  answerSchema,
  type AnswerRequest,
  checkedAnswer,
  type HumanAnswer,
  type HumanQuestion,
  ONLY_WAITING,
  questionSchema,
  RIVAL_WAITS,
  type WaitingList,
} from "@/core/human";
import { trajectoryId, type TrajectoryPlace } from "@/core/run-record";
import type { Reader, Transaction } from "./database";
import { announce } from "./deliveries";
import { lockRun, rowLock, shareRun } from "./run-locks";
import type { Store } from "./store";

/** A run keeps its runner for a default that is due this soon, so that it also ends where no server is running. */
const DUE_SOON_MS = 60_000;
const WAITING = `FROM waits w JOIN trajectories t ON t.run_id = w.run_id AND t.ordinal = w.ordinal
  JOIN runs r ON r.id = w.run_id WHERE t.status = 'waiting'`;

export interface StoredWait {
  question: HumanQuestion;
  checkpoint: string;
  /** JSON: for a served conversation, which has no runner, all that is needed to go on with it. */
  setup?: string;
}

const questionIn = (json: string): HumanQuestion => questionSchema.parse(JSON.parse(json));
const keyOf = ({ runId, ordinal }: TrajectoryPlace): { runId_ordinal: TrajectoryPlace } => ({
  runId_ordinal: { runId, ordinal },
});

/** The one place where a trajectory becomes `waiting`. The caller holds its lease. */
export async function markWaiting(transaction: Transaction, place: TrajectoryPlace, wait: StoredWait): Promise<void> {
  const { prisma } = transaction;
  const { runId, ordinal } = place;
  const { question, checkpoint, setup } = wait;
  const askedAt = Date.now();
  const dueAt = question.timeout_s === undefined ? null : askedAt + question.timeout_s * 1000;
  const row = { question: JSON.stringify(question), checkpoint, setup, askedAt, dueAt, answer: null, answeredBy: "" };
  await prisma.wait.upsert({
    where: keyOf(place),
    create: { runId, ordinal, number: 1, ...row },
    update: { number: { increment: 1 }, ...row },
    select: { number: true },
  });
  const data = { status: "waiting", owner: null, cause: null, finishedAt: null, suspect: 0 };
  await prisma.trajectory.updateMany({ where: { runId, ordinal }, data });
  await announce(transaction, {
    type: "trajectory.waiting",
    run_id: runId,
    trajectory_id: trajectoryId(runId, ordinal),
  });
}

/** Where a trajectory last stopped to wait, if it ever did. */
export async function readWait(
  { prisma }: Reader,
  place: TrajectoryPlace,
): Promise<{ checkpoint: string; setup: string | null; given?: { answer: HumanAnswer; by: string } } | undefined> {
  const row = await prisma.wait.findUnique({ where: keyOf(place) });
  if (!row) return undefined;
  const { checkpoint, setup, answer, answeredBy: by } = row;
  return { checkpoint, setup, given: answer ? { answer: answerSchema.parse(JSON.parse(answer)), by } : undefined };
}

/** The attempt of a runner, or the server that goes on with a served conversation. */
export type WaitLease = TrajectoryPlace & ({ attempt: number } | { owner: string });

/** Replaces the checkpoint from which the next attempt would start. */
export function keepCheckpoint(store: Store, lease: WaitLease, checkpoint: string): Promise<void> {
  const { runId, ordinal } = lease;
  return store.write(async (transaction) => {
    const { prisma } = transaction;
    await shareRun(transaction, runId);
    // It changes nothing, and locks the row.
    const fence = { where: { ...lease, status: "running" }, data: { status: "running" } };
    if ((await prisma.trajectory.updateMany(fence)).count === 0) throw new Error("The attempt has lost its lease.");
    await prisma.wait.updateMany({ where: { runId, ordinal }, data: { checkpoint } });
  });
}

export async function forgetWaits({ prisma }: Transaction, runId: string, ordinals: readonly number[]): Promise<void> {
  if (ordinals.length > 0) await prisma.wait.deleteMany({ where: { runId, ordinal: { in: [...ordinals] } } });
}

async function putAnswer(
  { prisma }: Transaction,
  place: TrajectoryPlace,
  answer: HumanAnswer,
  by: string,
): Promise<void> {
  const where = { runId: place.runId, ordinal: place.ordinal };
  await prisma.wait.updateMany({ where, data: { answer: JSON.stringify(answer), answeredBy: by, dueAt: null } });
  await prisma.trajectory.updateMany({ where, data: { status: "pending" } });
}

/** Locks the run, and queues the run for `owner` if only its waiting had stopped it. Says whether it did. */
async function wake(
  transaction: Transaction,
  runId: string,
  owner: string | null,
  message = ONLY_WAITING,
): Promise<boolean> {
  const { prisma } = transaction;
  await lockRun(transaction, runId);
  const where = { id: runId, status: "paused", message };
  return (await prisma.run.updateMany({ where, data: { status: "queued", message: null, owner } })).count > 0;
}

/** Queues the runs of its sweep that had stopped to keep in step with a waiting one, and returns them. */
export async function wakeRivals(store: Store, runId: string, owner: string | null): Promise<string[]> {
  const { sweepId } = (await store.prisma.run.findUnique({ where: { id: runId }, select: { sweepId: true } })) ?? {};
  const where = { sweepId, status: "paused", message: RIVAL_WAITS };
  const held = sweepId ? await store.prisma.run.findMany({ where, select: { id: true } }) : [];
  const woken: string[] = [];
  // A transaction each, since two answers would lock the runs in opposite orders.
  for (const { id } of held)
    if (await store.write((transaction) => wake(transaction, id, owner, RIVAL_WAITS))) woken.push(id);
  return woken;
}

/** The first answer wins. Returns whether it has queued the run again. */
export function storeAnswer(
  store: Store,
  place: TrajectoryPlace,
  { number, ...answer }: AnswerRequest,
  {
    by,
    owner,
    onStored,
  }: { by: string; owner: string | null; onStored?(transaction: Transaction, woke: boolean): unknown },
): Promise<boolean> {
  const { runId, ordinal } = place;
  return store.write(async (transaction) => {
    const { prisma } = transaction;
    const woke = await wake(transaction, runId, owner);
    const trajectory = await prisma.trajectory.findFirst({ where: { runId, ordinal }, select: { status: true } });
    if (!trajectory) throw new NotFoundError(`No trajectory has the id "${trajectoryId(runId, ordinal)}".`);
    const select = { number: true, question: true, answer: true, answeredBy: true };
    const wait = await prisma.wait.findUnique({ where: keyOf(place), select });
    if (wait?.answer)
      throw new ConflictError(`It has already been answered${wait.answeredBy && ` by ${wait.answeredBy}`}.`);
    if (!wait || trajectory.status !== "waiting")
      throw new ConflictError(`The trajectory is ${trajectory.status}, and waits for no answer.`);
    if (number !== undefined && number !== wait.number)
      throw new ConflictError("That question has been answered, and the trajectory now asks another.");
    await putAnswer(transaction, place, checkedAnswer(questionIn(wait.question), answer), by);
    await onStored?.(transaction, woke);
    return woke;
  });
}

/** Gives the run's overdue questions their defaults, except those that another writer is giving theirs. */
export async function answerOverdue(transaction: Transaction, runId: string): Promise<void> {
  const overdue = await transaction.query<{ ordinal: number; question: string }>(
    `SELECT w.ordinal, w.question ${WAITING} AND w.run_id = ? AND w.due_at <= ? LIMIT 500
     ${rowLock(transaction, "FOR UPDATE OF w, t SKIP LOCKED")}`,
    [runId, Date.now()],
  );
  for (const { ordinal, question } of overdue)
    await putAnswer(transaction, { runId, ordinal }, questionIn(question).default ?? {}, "its default");
}

export async function hasOverdue(reader: Reader, runId: string): Promise<boolean> {
  const sql = `SELECT 1 AS found ${WAITING} AND w.run_id = ? AND w.due_at <= ? LIMIT 1`;
  return (await reader.query(sql, [runId, Date.now()])).length > 0;
}

/** Gives every run's overdue questions their defaults. Returns those that it has queued again for `owner`. */
export async function answerAllOverdue(store: Store, owner: string | null): Promise<string[]> {
  const runs = await store.query<{ id: string }>(`SELECT DISTINCT r.id ${WAITING} AND w.due_at <= ?`, [Date.now()]);
  const woken: string[] = [];
  for (const { id } of runs) {
    await store.write(async (transaction) => {
      if (await wake(transaction, id, owner)) woken.push(id);
      await answerOverdue(transaction, id);
    });
    woken.push(...(await wakeRivals(store, id, owner)));
  }
  return woken;
}

/**
 * Pauses a run with nothing under way if, before `end`, some trajectories wait and none can be started. A trainer's run
 * stays, even once it is closed, since a pause would end the streams of its groups. The caller has locked the run.
 */
export async function pauseIfOnlyWaiting({ execute }: Transaction, runId: string, end = Infinity): Promise<boolean> {
  const having = (status: string, before = end): string =>
    `EXISTS (SELECT 1 FROM trajectories WHERE run_id = runs.id AND status = '${status}' AND ordinal < ${Math.min(before, 2 ** 31 - 1)})`;
  const changed = await execute(
    `UPDATE runs SET status = 'paused', message = ? WHERE id = ? AND status = 'running' AND kind <> 'training'
     AND ${having("waiting")} AND NOT ${having("pending")} AND NOT ${having("running", Infinity)}
     AND NOT EXISTS (SELECT 1 ${WAITING} AND w.run_id = ? AND w.due_at <= ?)`,
    [ONLY_WAITING, runId, runId, Date.now() + DUE_SOON_MS],
  );
  return changed > 0;
}

/** Leases the served conversations that have their answer, and those that a dead server left half-way. */
export async function claimServed(store: Store, owner: string, limit: number): Promise<TrajectoryPlace[]> {
  const isFree = "(status = 'pending' OR (status = 'running' AND owner NOT IN (SELECT id FROM workers)))";
  const places = await store.query<TrajectoryPlace>(
    `SELECT w.run_id AS "runId", w.ordinal FROM waits w JOIN trajectories t ON t.run_id = w.run_id
     AND t.ordinal = w.ordinal WHERE w.setup IS NOT NULL AND ${isFree} LIMIT ?`,
    [limit],
  );
  const claimed: TrajectoryPlace[] = [];
  for (const place of places) {
    const taken = await store.write(async (transaction) => {
      await lockRun(transaction, place.runId);
      const take = "UPDATE trajectories SET status = 'running', owner = ? WHERE run_id = ? AND ordinal = ?";
      return transaction.execute(`${take} AND ${isFree}`, [owner, place.runId, place.ordinal]);
    });
    if (taken > 0) claimed.push(place);
  }
  return claimed;
}

type WaitingRow = Omit<WaitingList["waiting"][number], "id" | "question"> & { ordinal: number; question: string };

/** The longest waiting first. */
export async function readWaiting(
  store: Store,
  { runId, ordinal, offset, limit }: Partial<TrajectoryPlace> & { offset: number; limit: number },
): Promise<WaitingList> {
  const from = `${WAITING}${runId === undefined ? "" : " AND w.run_id = ?"}${ordinal === undefined ? "" : " AND w.ordinal = ?"}`;
  const given = [runId, ordinal].filter((each) => each !== undefined);
  const [counted] = await store.query<{ total: number }>(`SELECT COUNT(*) AS total ${from}`, given);
  const rows = await store.query<WaitingRow>(
    `SELECT w.run_id, w.ordinal, r.name AS run_name, w.number, w.question, w.asked_at, w.due_at ${from}
     ORDER BY w.asked_at, w.run_id, w.ordinal LIMIT ? OFFSET ?`,
    [...given, limit, offset],
  );
  const waiting = rows.map(({ ordinal: own, question, ...row }) => ({
    id: trajectoryId(row.run_id, own),
    ...row,
    question: questionIn(question),
  }));
  return { total: counted?.total ?? 0, waiting };
}
