import { NotFoundError } from "@/core/errors";
import type { NamedReview } from "@/core/review";
import type { Task } from "@/core/task";
import type { TrajectoryPlace, TrajectoryResult } from "@/core/run-record";
import { lockRun } from "./run-locks";
import { insertReviews } from "./reviews";
import type { Store } from "./store";
import { insertTasks, type PlacedTask } from "./tasks";
import { readAttempt } from "./trajectory-columns";
import { type FinishedTrajectory, writeResults } from "./write-results";
import type { Transaction } from "./database";
import { unindex } from "./full-text";

export interface RecordedTrajectory {
  /** A new task, or the `taskIndex` of one that the run has (tasks count from 0 in the order added, as do rows by default). */
  task: (Omit<Task, "row"> & { row?: number }) | number;
  source?: number;
  rollout?: number;
  result: TrajectoryResult;
  finishedAt?: number;
  reviews?: NamedReview[];
}

type Places = { ordinal: number; taskIndex: number }[];

/** Adds trajectories that were not run by a runner: imported ones, served conversations and traces. */
export function appendRecorded(store: Store, runId: string, recorded: readonly RecordedTrajectory[]): Promise<Places> {
  return store.write((transaction) => addRecorded(transaction, runId, recorded));
}

export async function addRecorded(
  transaction: Transaction,
  runId: string,
  recorded: readonly RecordedTrajectory[],
): Promise<Places> {
  const where = { id: runId };
  await lockRun(transaction, runId);
  const run = await transaction.prisma.run.findUnique({
    where,
    select: { tasks: true, total: true, searchSlot: true },
  });
  if (!run) throw new NotFoundError(`The run ${runId} was deleted.`);

  const tasks: PlacedTask[] = [];
  const finished = recorded.map(({ task, source = 0, rollout = 0, result, finishedAt }, at): FinishedTrajectory => {
    const taskIndex = typeof task === "number" ? task : run.tasks + tasks.length;
    if (typeof task !== "number") tasks.push({ taskIndex, source, task: { row: taskIndex, ...task } });
    return { ordinal: run.total + at, taskIndex, source, rollout, attempt: 1, result, storedEvents: 0, finishedAt };
  });
  await insertTasks(transaction, runId, tasks);
  await writeResults(transaction, { id: runId, searchSlot: run.searchSlot }, finished);
  await insertReviews(
    transaction,
    runId,
    recorded.map(({ reviews = [] }, at) => [run.total + at, reviews]),
  );
  const data = { tasks: run.tasks + tasks.length, total: run.total + finished.length };
  await transaction.prisma.run.updateMany({ where, data });
  return finished.map(({ ordinal, taskIndex }) => ({ ordinal, taskIndex }));
}

/** Deletes what trajectories of an open run recorded, with their tasks, which have the same numbers. */
async function clear(
  transaction: Transaction,
  runId: string,
  ordinals: readonly number[],
): Promise<number | undefined> {
  const { prisma } = transaction;
  await lockRun(transaction, runId);
  const where = { runId, ordinal: { in: [...ordinals] } };
  await prisma.eventChunk.deleteMany({ where });
  await prisma.outcome.deleteMany({ where });
  await prisma.task.deleteMany({ where: { runId, taskIndex: where.ordinal } });
  const run = await prisma.run.findUnique({ where: { id: runId }, select: { searchSlot: true } });
  if (run) await unindex(transaction, run.searchSlot, ordinals);
  return run?.searchSlot;
}

/** Gives a trajectory of an open run a fuller record, as its next attempt. Its reviews stay, and rules see it anew. */
export async function replaceRecorded(
  transaction: Transaction,
  { runId, ordinal }: TrajectoryPlace,
  { task, result, finishedAt }: RecordedTrajectory,
  keepsScores: boolean,
): Promise<void> {
  const { prisma } = transaction;
  const where = { runId, ordinal };
  const searchSlot = await clear(transaction, runId, [ordinal]);
  if (searchSlot === undefined) throw new NotFoundError(`The run ${runId} was deleted.`);
  const attempt = ((await readAttempt(transaction, runId, ordinal)) ?? 0) + 1;
  const place = { taskIndex: ordinal, source: 0 };
  if (typeof task !== "number") await insertTasks(transaction, runId, [{ ...place, task: { row: ordinal, ...task } }]);
  const finished = { ...place, ordinal, rollout: 0, attempt, result, storedEvents: 0, finishedAt };
  await writeResults(transaction, { id: runId, searchSlot }, [finished]);
  await prisma.review.updateMany({ where, data: { attempt } });
  if (!keepsScores) await prisma.score.deleteMany({ where });
  await prisma.scoreRule.updateMany({ where: { runId, nextOrdinal: { gt: ordinal } }, data: { nextOrdinal: ordinal } });
}

/** Takes trajectories out of an open run. Their numbers are not used again. */
export async function removeRecorded(
  transaction: Transaction,
  runId: string,
  ordinals: readonly number[],
): Promise<void> {
  const { prisma } = transaction;
  await clear(transaction, runId, ordinals);
  const where = { runId, ordinal: { in: [...ordinals] } };
  await prisma.score.deleteMany({ where });
  await prisma.review.deleteMany({ where });
  await prisma.trace.deleteMany({ where });
  await prisma.wait.deleteMany({ where });
  await prisma.trajectory.deleteMany({ where });
}
