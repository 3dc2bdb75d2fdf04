import { ConflictError, InputError, NotFoundError } from "@/core/errors";
import { withFields } from "@/core/json";
import type { RunRecord } from "@/core/run-record";
import type { Task } from "@/core/task";
import type { EvaluationLink } from "@/core/training";
import { newId } from "@/server/system/ids";
import { type Batch, cancelBatches, findBatch } from "./batches";
import { insertRows, type Reader, storable } from "./database";
import { claimRequest, findRequest, type Keyed, madeIn, requireHolding } from "./keyed-requests";
import { finishIfDone } from "./leases";
import { type Limits, pastLimit } from "./limits";
import { lockRun } from "./run-locks";
import { getRun } from "./runs";
import type { Store } from "./store";
import { insertWork } from "./tasks";

export async function getTrainingRun(store: Store, runId: string): Promise<RunRecord> {
  const run = await getRun(store, runId);
  if (run.kind !== "training")
    throw new InputError(`The run ${runId} was not opened for a trainer. Launch one with open: true.`);
  return run;
}

type Intake = Pick<RunRecord, "id" | "status" | "message" | "intake">;

export function requireOpen({ id, status, message, intake }: Intake): void {
  if (!intake) throw new ConflictError(`The run ${id} is closed, and takes no more rows.`);
  if (status === "paused" || status === "cancelled")
    throw new ConflictError(`The run ${id} is ${status}. ${message ?? "Resume it to go on."}`);
}

export type NewBatch = Pick<Batch, "runId" | "step" | "rollouts" | "model" | "modelName" | "keep">;

/** What an earlier try of the request stored. */
export async function batchMadeBy(reader: Reader, runId: string, keyed: Keyed): Promise<Batch | undefined> {
  const { batch } = madeIn(await findRequest(reader, keyed));
  return batch === undefined ? undefined : findBatch(reader, runId, batch);
}

/** Adds a batch's tasks and trajectories, all or none. Its key is stored with it, so a repeat gets the first. */
export function addBatch(
  store: Store,
  batch: NewBatch,
  tasks: readonly Task[],
  limits: Limits,
  keyed?: Keyed,
): Promise<Batch> {
  const { runId, step, rollouts, model, modelName, keep } = batch;
  return store.write(async (transaction) => {
    await lockRun(transaction, runId);
    const made = madeIn(keyed && (await claimRequest(transaction, keyed)));
    const earlier = made.batch !== undefined && (await findBatch(transaction, runId, made.batch));
    if (earlier) return earlier;
    const id = made.batch ?? newId();
    if (keyed && made.batch === undefined) await requireHolding(transaction, keyed, JSON.stringify({ batch: id }));
    const [run] = await transaction.query<Intake & { tasks: number }>(
      "SELECT id, status, message, intake, tasks FROM runs WHERE id = ?",
      [runId],
    );
    if (!run) throw new NotFoundError(`The run ${runId} was deleted.`);
    requireOpen(run);
    const count = run.tasks + tasks.length;
    if (count * rollouts > limits.run_trajectories)
      throw pastLimit("The run would have more trajectories", "run_trajectories", limits);

    const placed = tasks.map((task, at) => ({
      taskIndex: run.tasks + at,
      source: 0,
      task: withFields(task, { step, sampled_by: modelName }),
    }));
    const pending = placed.flatMap(({ taskIndex }) =>
      Array.from({ length: rollouts }, (_, rollout) => ({
        ordinal: taskIndex * rollouts + rollout,
        ...{ taskIndex, source: 0, rollout },
      })),
    );
    await insertWork(transaction, runId, placed, pending);
    const columns = ["run_id", "first_task", "id", "step", "tasks", "rollouts", "model", "model_name", "keep"];
    const row = [runId, run.tasks, id, step, tasks.length, rollouts, model, storable(modelName), keep];
    await insertRows(transaction, "batches", columns, [row]);
    await transaction.execute("UPDATE runs SET tasks = ?, total = ? WHERE id = ?", [count, count * rollouts, runId]);
    const progress = { kept: 0, settled: 0, done: 0, readTo: 0, readUntil: 0 };
    return { id, firstTask: run.tasks, tasks: tasks.length, ...batch, modelName: storable(modelName), ...progress };
  });
}

/** Holds, releases or (with null) closes a run. False if it was closed already. */
export function setIntake(store: Store, runId: string, intake: "open" | "held" | null): Promise<boolean> {
  return store.write(async (transaction) => {
    await lockRun(transaction, runId);
    const sql = "UPDATE runs SET intake = ? WHERE id = ? AND intake IS NOT NULL";
    const changed = await transaction.execute(sql, [intake, runId]);
    if (intake !== "held") await transaction.execute("DELETE FROM quiet_runners WHERE run_id = ?", [runId]);
    if (intake === null) await finishIfDone(transaction, runId);
    return changed > 0;
  });
}

/** Whether no runner can have a request at the model: each that has work has seen the hold. */
export async function isQuiet(store: Store, runId: string): Promise<boolean> {
  const busy = await store.query(
    `SELECT 1 AS found FROM trajectories WHERE run_id = ? AND status = 'running'
     AND owner NOT IN (SELECT worker_id FROM quiet_runners WHERE run_id = ?) LIMIT 1`,
    [runId, runId],
  );
  return busy.length === 0;
}

export function markStepCancelled(store: Store, runId: string, step: number): Promise<number> {
  return store.write(async (transaction) => {
    await lockRun(transaction, runId);
    const cancelled = await cancelBatches(transaction, runId, step);
    await finishIfDone(transaction, runId);
    return cancelled;
  });
}

export async function saveEvaluation(store: Store, runId: string, { run_id, step }: EvaluationLink): Promise<void> {
  const key = { runId, evaluationId: run_id };
  await store.write(async (transaction) => {
    await lockRun(transaction, runId);
    const where = { runId_evaluationId: key };
    await transaction.prisma.evaluation.upsert({ where, create: { ...key, step }, update: { step } });
  });
}

export async function deleteEvaluation(store: Store, runId: string, evaluationId: string): Promise<void> {
  await store.write(({ prisma }) =>
    prisma.evaluation.deleteMany({ where: { runId, evaluationId: storable(evaluationId) } }),
  );
}

/** By step. Some may have been deleted since. */
export async function readEvaluations({ prisma }: Store, runId: string): Promise<EvaluationLink[]> {
  const orderBy = [{ step: "asc" as const }, { evaluationId: "asc" as const }];
  const rows = await prisma.evaluation.findMany({ where: { runId }, orderBy });
  return rows.map(({ evaluationId, step }) => ({ run_id: evaluationId, step }));
}
