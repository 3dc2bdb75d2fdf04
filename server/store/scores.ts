import type { Reward } from "@/core/outcomes";
import { SCAN_JOB } from "@/core/scan";
import type { Scores } from "@/core/scores";
import { redactJson } from "@/server/system/redact";
import { insertRows, placeholders, type Reader, type Transaction } from "./database";
import { lockRun } from "./run-locks";
import type { Store } from "./store";

export interface ScoredTrajectory {
  ordinal: number;
  scores?: Scores;
}

const COLUMNS = ["run_id", "ordinal", "name", "score", "correct", "reward"];
const REPLACE = `ON CONFLICT (run_id, ordinal, name)
  DO UPDATE SET score = excluded.score, correct = excluded.correct, reward = excluded.reward`;

/** For a transaction that has already raised the run's revision. */
export function insertScores(
  transaction: Transaction,
  runId: string,
  scored: readonly ScoredTrajectory[],
): Promise<void> {
  const rows = scored.flatMap(({ ordinal, scores = {} }) =>
    Object.entries(scores).map(([name, reward]) => [
      ...[runId, ordinal, name],
      ...(reward.valid && reward.score !== null ? [reward.score, Number(reward.correct)] : [null, null]),
      JSON.stringify(redactJson(reward)),
    ]),
  );
  return insertRows(transaction, "scores", COLUMNS, rows, REPLACE);
}

export interface AttemptVerdict {
  ordinal: number;
  attempt: number;
  reward: Reward;
}

/** Leaves out the verdicts on trajectories that have changed since they were read. The caller has locked the run. */
export async function insertVerdicts(
  transaction: Transaction,
  runId: string,
  name: string,
  verdicts: readonly AttemptVerdict[],
): Promise<void> {
  const current = await transaction.prisma.trajectory.findMany({
    where: { runId, status: { in: ["scored", "unscored"] }, ordinal: { in: verdicts.map(({ ordinal }) => ordinal) } },
    select: { ordinal: true, attempt: true },
  });
  const attempts = new Map(current.map(({ ordinal, attempt }) => [ordinal, attempt]));
  const scored = verdicts
    .filter(({ ordinal, attempt }) => attempts.get(ordinal) === attempt)
    .map(({ ordinal, reward }) => ({ ordinal, scores: { [name]: reward } }));
  await insertScores(transaction, runId, scored);
}

/** By ordinal. Ask for a few hundred at most. */
export async function readScores(
  reader: Reader,
  runId: string,
  ordinals: readonly number[],
  name?: string,
): Promise<Map<number, Scores>> {
  if (ordinals.length === 0) return new Map();
  const rows = await reader.query<{ ordinal: number; name: string; reward: string }>(
    `SELECT ordinal, name, reward FROM scores WHERE run_id = ? AND ordinal IN (${placeholders(ordinals.length)})
     ${name === undefined ? "" : "AND name = ?"} ORDER BY ordinal, name`,
    [runId, ...ordinals, ...(name === undefined ? [] : [name])],
  );
  const scores = new Map<number, Scores>();
  for (const row of rows)
    scores.set(row.ordinal, { ...scores.get(row.ordinal), [row.name]: JSON.parse(row.reward) as Reward });
  return scores;
}

/** The names that any trajectory of the run has a verdict under. */
export async function storedScoreNames({ prisma }: Reader, runId: string): Promise<string[]> {
  return (await prisma.score.groupBy({ by: ["name"], where: { runId } })).map(({ name }) => name).sort();
}

export function deleteScore(store: Store, runId: string, name: string): Promise<void> {
  return store.write(async (transaction) => {
    await lockRun(transaction, runId);
    await transaction.prisma.score.deleteMany({ where: { runId, name } });
    await transaction.prisma.scoreRule.deleteMany({ where: { runId, name } });
    // A scan's process stops once its job is gone.
    const where = { runId, kind: SCAN_JOB, subject: name };
    const scans = await transaction.prisma.job.findMany({ where, select: { id: true } });
    await transaction.prisma.jobEntry.deleteMany({ where: { jobId: { in: scans.map(({ id }) => id) } } });
    await transaction.prisma.job.deleteMany({ where });
  });
}

/** Gives a scoring job the answered trajectories of a run that have no verdict under `name`, with their tasks. */
export function copyUnscoredWork(
  store: Store,
  fromRunId: string,
  jobId: string,
  name: string,
): Promise<{ tasks: number; total: number }> {
  return store.write(async ({ execute }) => {
    const total = await execute(
      `INSERT INTO trajectories (run_id, ordinal, task_index, source, rollout, status)
       SELECT ?, ordinal, task_index, source, rollout, 'pending' FROM trajectories t
       WHERE run_id = ? AND status IN ('scored', 'unscored') AND NOT EXISTS (
         SELECT 1 FROM scores s WHERE s.run_id = t.run_id AND s.ordinal = t.ordinal AND name = ? AND s.score IS NOT NULL)`,
      [jobId, fromRunId, name],
    );
    // A job reads each task with its original, so a lease needs only its place.
    const tasks = await execute(
      `INSERT INTO tasks (run_id, task_index, source, row_index, identity, prompt, label, metadata, hidden)
       SELECT ?, task_index, source, row_index, identity, '[]', 'null', '{}', '{}' FROM tasks
       WHERE run_id = ? AND task_index IN (SELECT task_index FROM trajectories WHERE run_id = ?)`,
      [jobId, fromRunId, jobId],
    );
    return { tasks, total };
  });
}
