import type { RunRecord } from "@/core/run-record";
import { cancelBatches } from "./batches";
import type { Transaction } from "./database";
import { KEYS_PER_RUN } from "./full-text";
import { releaseIn } from "./leases";
import { lockRun } from "./run-locks";
import { announceEnd } from "./deliveries";
import type { Store } from "./store";
import { causeText } from "./write-results";
import { ONLY_WAITING, RIVAL_WAITS } from "@/core/human";

const ACTIVE = "status IN ('queued', 'running')";

export type ActiveRun = Pick<RunRecord, "id" | "kind" | "status" | "owner" | "sweepId">;

/** The runs that have work for a runner, in the order in which they get one. */
export function listActiveRuns(store: Store): Promise<ActiveRun[]> {
  return store.query(
    `SELECT id, kind, status, owner, sweep_id AS "sweepId" FROM runs WHERE ${ACTIVE} AND kind NOT IN ('import', 'served')
     ORDER BY COALESCE(resumed_at, created_at), created_at, id`,
  );
}

/** Pauses a run that is going, and says whether it was. With `ifOwner`, only while the run still belongs to it. */
export async function markPaused(
  store: Store,
  runId: string,
  message: string | null,
  ifOwner?: string,
): Promise<boolean> {
  const sql = `UPDATE runs SET status = 'paused', message = ? WHERE id = ?
    AND (${ACTIVE} OR (status = 'paused' AND message IN (?, ?)))`;
  // A run that had only stopped to wait is then no longer started by an answer.
  const parameters = [message && causeText(message), runId, ONLY_WAITING, RIVAL_WAITS];
  const changed = await store.write(async (transaction) => {
    const { execute } = transaction;
    await lockRun(transaction, runId);
    return ifOwner === undefined ? execute(sql, parameters) : execute(`${sql} AND owner = ?`, [...parameters, ifOwner]);
  });
  return changed > 0;
}

/** For a run that has lost its runners and must wait for another. It keeps its place, and any runner's write undoes it. */
export async function markQueued(store: Store, runId: string): Promise<void> {
  await store.write(async (transaction) => {
    await lockRun(transaction, runId);
    await transaction.execute("UPDATE runs SET status = 'queued' WHERE id = ? AND status = 'running'", [runId]);
  });
}

export function markCancelled(store: Store, runId: string): Promise<boolean> {
  return store.write(async (transaction) => {
    const { prisma } = transaction;
    await lockRun(transaction, runId);
    const { count } = await prisma.run.updateMany({
      where: { id: runId, status: { in: ["queued", "running", "paused"] } },
      data: { status: "cancelled", message: null, finishedAt: Date.now() },
    });
    if (count > 0) await cancelBatches(transaction, runId);
    if (count > 0) await announceEnd(transaction, runId, "cancelled");
    const where = { runId, status: { in: ["pending", "running", "waiting"] } };
    if (count > 0)
      await prisma.trajectory.updateMany({ where, data: { status: "cancelled", owner: null, cause: null } });
    return count > 0;
  });
}

async function reopenFailed({ execute, prisma }: Transaction, { id: runId, searchSlot }: RunRecord): Promise<void> {
  const failed = "FROM trajectories WHERE run_id = ? AND status = 'failed'";
  await execute(`DELETE FROM outcomes WHERE run_id = ? AND ordinal IN (SELECT ordinal ${failed})`, [runId, runId]);
  const keys = `SELECT ${searchSlot * KEYS_PER_RUN} + CAST(ordinal AS BIGINT) ${failed}`;
  await execute(`DELETE FROM search_index WHERE rowid IN (${keys})`, [runId]);
  const data = {
    ...{ status: "pending", failures: 0, suspect: 0, cause: null, finishedAt: null, durationMs: 0 },
    ...{ modelCalls: 0, toolCalls: 0, inputTokens: 0, outputTokens: 0, cost: null },
    ...{ sideCalls: 0, sideTokens: 0, sideCost: null, path: "[]", edges: "[]", tools: "[]", nodes: "[]" },
  };
  await prisma.trajectory.updateMany({ where: { runId, status: "failed" }, data });
}

/** Queues a run again for `owner`. Taking it from another owner ends that one's leases at once. */
export function markResumed(store: Store, run: RunRecord, owner: string | null, retryFailed: boolean): Promise<void> {
  return store.write(async (transaction) => {
    await lockRun(transaction, run.id);
    if (owner !== run.owner) await releaseIn(transaction, run.id);
    if (retryFailed) await reopenFailed(transaction, run);
    const { prisma } = transaction;
    // A trainer has been told of what was cancelled.
    if (run.kind !== "training")
      await prisma.trajectory.updateMany({
        where: { runId: run.id, status: "cancelled" },
        data: { status: "pending" },
      });
    const data = { status: "queued", message: null, finishedAt: null, resumedAt: Date.now(), owner };
    await prisma.run.updateMany({ where: { id: run.id }, data });
  });
}

/** Takes a run from a dead owner, unless someone else has just done so. */
export async function takeOver(store: Store, { id, owner }: ActiveRun, newOwner: string | null): Promise<boolean> {
  const changed = await store.write(async (transaction) => {
    await lockRun(transaction, id);
    return transaction.prisma.run.updateMany({ where: { id, owner }, data: { owner: newOwner } });
  });
  return changed.count > 0;
}

/** By status. It reads only an index, so it can be polled. */
export async function countTrajectories(store: Store, runId: string): Promise<Record<string, number>> {
  const rows = await store.query<{ status: string; count: number }>(
    "SELECT status, COUNT(*) AS count FROM trajectories WHERE run_id = ? GROUP BY status",
    [runId],
  );
  return Object.fromEntries(rows.map(({ status, count }) => [status, count]));
}

export function commonestCauses(
  store: Store,
  runId: string,
): Promise<{ status: string; cause: string; count: number }[]> {
  return store.query(
    `SELECT status, cause, COUNT(*) AS count FROM trajectories WHERE run_id = ? AND status IN ('failed', 'unscored')
     GROUP BY status, cause ORDER BY count DESC, cause LIMIT 3`,
    [runId],
  );
}
