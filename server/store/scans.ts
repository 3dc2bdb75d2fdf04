import { SCAN_JOB } from "@/core/scan";
import { type JobRecord, readJobs } from "./jobs";
import { lockRun } from "./run-locks";
import { type AttemptVerdict, insertVerdicts } from "./scores";
import type { Store } from "./store";

/** The jobs behind a run's scans, or one scan, newest first. A job's subject is its score's name. */
export function scanJobs(store: Store, runId: string, name?: string): Promise<JobRecord[]> {
  return readJobs(store, { runId, kind: SCAN_JOB, subject: name });
}

/** The answered trajectories that the scan has not read. With `orVoid`, also those that it left without a verdict. */
export async function ordinalsToScan(store: Store, runId: string, name: string, orVoid: boolean): Promise<number[]> {
  const scores = { none: { name, ...(orVoid && { score: { not: null } }) } };
  const where = { runId, status: { in: ["scored", "unscored"] }, scores };
  const rows = await store.prisma.trajectory.findMany({
    where,
    select: { ordinal: true },
    orderBy: { ordinal: "asc" },
  });
  return rows.map(({ ordinal }) => ordinal);
}

export function dropVoidVerdicts(store: Store, runId: string, name: string): Promise<void> {
  return store.write(async (transaction) => {
    await lockRun(transaction, runId);
    await transaction.prisma.score.deleteMany({ where: { runId, name, score: null } });
  });
}

/** Nothing is stored once the scan has been removed, nor on a trajectory that has changed since it was read. */
export function saveScanned(
  store: Store,
  { id, runId, subject: name }: Pick<JobRecord, "id" | "runId" | "subject">,
  verdicts: readonly AttemptVerdict[],
): Promise<void> {
  return store.write(async (transaction) => {
    const { prisma } = transaction;
    if (!(await lockRun(transaction, runId)) || (await prisma.job.count({ where: { id } })) === 0) return;
    await insertVerdicts(transaction, runId, name, verdicts);
  });
}
