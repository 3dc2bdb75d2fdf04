import { ConflictError, InputError, NotFoundError } from "@/core/errors";
import { type EvaluationLink, type GroupsRequest, isEvaluationKind } from "@/core/training";
import { type Batch, readBatches } from "@/server/store/batches";
import { readRunState } from "@/server/store/leases";
import { pastLimit, readLimits } from "@/server/store/limits";
import { getRun } from "@/server/store/runs";
import * as training from "@/server/store/training-runs";
import { HostDiedError } from "../host/host-process";
import { keyedOf } from "./idempotency";
import type { Services } from "./services";

/** Stores a trainer's rows and starts on them, once for each idempotency key. An earlier try has read `from` groups. */
export async function requestGroups(
  services: Services,
  runId: string,
  request: GroupsRequest,
  from = 0,
): Promise<Batch> {
  const { store, hosts, supervisor, caller } = services;
  const limits = await readLimits(store);
  if (request.rows.length > limits.group_rows) throw pastLimit("rows: there are more", "group_rows", limits);
  if (from > request.rows.length)
    throw new InputError(`from: must be at most ${request.rows.length}, since there is a line for each row.`);
  const keyed = keyedOf(services, ["groups", runId, request]);
  const prepare = (): Promise<Batch> =>
    hosts.call(caller.origin, "prepareBatch", { runId, keyed, isRepeat: from > 0, ...request });
  // The host is shared, and another's plugin that crashes it should not end a training. The key makes a repeat safe.
  const batch = await prepare().catch((error: unknown) => {
    if (keyed && error instanceof HostDiedError) return prepare();
    throw error;
  });
  supervisor.nudge(runId);
  return batch;
}

async function changeIntake(
  { store, supervisor }: Services,
  runId: string,
  intake: "open" | "held" | null,
): Promise<boolean> {
  await training.getTrainingRun(store, runId);
  const changed = await training.setIntake(store, runId, intake);
  supervisor.nudge(runId);
  return changed;
}

/** Keeps new requests from the model, and resolves once those under way have been answered. */
export async function holdRun(services: Services, runId: string, signal?: AbortSignal): Promise<void> {
  const { store, supervisor } = services;
  if (!(await changeIntake(services, runId, "held"))) throw new ConflictError(`The run ${runId} is closed.`);
  for await (const _ of supervisor.changesOf(runId, signal)) {
    if ((await readRunState(store, runId))?.intake !== "held")
      throw new ConflictError(`The run ${runId} was released, closed or deleted before the hold took effect.`);
    if (await training.isQuiet(store, runId)) return;
  }
}

export async function releaseRun(services: Services, runId: string): Promise<void> {
  await changeIntake(services, runId, "open");
}

/** Takes no more rows. The run finishes when the groups in flight have. */
export async function closeRun(services: Services, runId: string): Promise<void> {
  await changeIntake(services, runId, null);
}

export async function untilStopped({ store, supervisor }: Services, runId: string, signal: AbortSignal): Promise<void> {
  for await (const _ of supervisor.changesOf(runId, signal)) {
    const status = (await readRunState(store, runId))?.status;
    if (status !== "queued" && status !== "running") return;
  }
}

/** Cancels a step's stragglers, and returns how many there were. */
export async function cancelStep({ store, supervisor }: Services, runId: string, step: number): Promise<number> {
  await training.getTrainingRun(store, runId);
  const cancelled = await training.markStepCancelled(store, runId, step);
  if (cancelled === 0 && !(await readBatches(store, runId)).some((batch) => batch.step === step))
    throw new NotFoundError(`The run ${runId} has no step ${step}.`);
  supervisor.nudge(runId);
  return cancelled;
}

/** Shows a run on held-out tasks at a step of the curve. */
export async function linkEvaluation({ store }: Services, runId: string, link: EvaluationLink): Promise<void> {
  await training.getTrainingRun(store, runId);
  const { kind } = await getRun(store, link.run_id);
  if (!isEvaluationKind(kind))
    throw new InputError(`The run ${link.run_id} is of the kind "${kind}". An evaluation is a run over a dataset.`);
  await training.saveEvaluation(store, runId, link);
}

export async function unlinkEvaluation({ store }: Services, runId: string, evaluationId: string): Promise<void> {
  await training.getTrainingRun(store, runId);
  await training.deleteEvaluation(store, runId, evaluationId);
}
