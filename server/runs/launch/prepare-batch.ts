import { LRUCache } from "lru-cache";
import { prepareReward } from "@/agents/rewards/prepare-reward";
import { ConflictError, ForbiddenError, InputError } from "@/core/errors";
import { IDEMPOTENCY_HEADER } from "@/core/idempotency";
import { stableJson } from "@/core/json";
import type { ModelConfig } from "@/core/model-config";
import type { RunRecord } from "@/core/run-record";
import type { Task } from "@/core/task";
import type { GroupsRequest } from "@/core/training";
import { readTasks } from "@/server/datasets/open-tasks";
import { describeModel } from "@/server/models/router/describe-model";
import type { Batch } from "@/server/store/batches";
import type { Keyed } from "@/server/store/keyed-requests";
import { readLimits } from "@/server/store/limits";
import { addRunWarning } from "@/server/store/runs";
import { addBatch, batchMadeBy, getTrainingRun, type NewBatch, requireOpen } from "@/server/store/training-runs";
import type { HostContext } from "../host/host-context";
import { freezeSource } from "./freeze-source";
import { sealLiterals } from "./seal-literals";

export interface BatchRequest extends GroupsRequest {
  runId: string;
  keyed?: Keyed;
  /** The trainer has read some of its groups. New work would end in another order, and so lose or double some. */
  isRepeat: boolean;
}

/** Runs, each with a set of columns that its agent and rewards are known to be content with. */
const checkedColumns = new LRUCache<string, true>({ max: 256 });

async function modelFor(
  host: HostContext,
  { config, frozen }: RunRecord,
  override: ModelConfig = {},
): Promise<Pick<NewBatch, "model" | "modelName">> {
  if (Object.keys(override).length === 0) return { model: null, modelName: frozen.model_label };
  if (!config?.model) throw new InputError("model: the run has no model to override.");
  const model = { ...config.model, ...override };
  const { label, simulated, priced, own_price } = await describeModel(host.store, host.run, model);
  if (simulated && !frozen.simulated)
    throw new InputError("model: the practice model's results cannot be mixed with a real model's.");
  // Prices were fixed at the launch, for the models that were named then.
  if (config.max_cost !== undefined && !(own_price || (priced && label === frozen.model_label)))
    throw new InputError(`model.price: is required for ${label}, or the run's max_cost could not hold.`);
  return { model: JSON.stringify(sealLiterals(host.store.home, host.origin, model)), modelName: label };
}

/** Checks a trainer's rows as a launch checks a dataset, and stores them. Bad input stores nothing, nor does a repeat. */
export async function prepareBatch(
  { runId, keyed, isRepeat, rows, step, ...asked }: BatchRequest,
  host: HostContext,
): Promise<Batch> {
  const { store, origin } = host;
  const [run, limits] = [await getTrainingRun(store, runId), await readLimits(store)];
  const { config, frozen } = run;
  // The rows and the model are read with the run's permissions.
  if (stableJson(origin) !== stableJson(frozen.origin))
    throw new ForbiddenError(`The run ${runId} takes rows only by the way that it was opened.`);
  const earlier = keyed && (await batchMadeBy(store, runId, keyed));
  if (earlier) return earlier;
  if (isRepeat)
    throw new ConflictError(
      `from: no earlier request is known by this ${IDEMPOTENCY_HEADER}. Send the first try's key, or leave from out to start anew.`,
    );
  requireOpen(run);
  const { config: opened, agent, rollouts = 1 } = frozen.sources[0] ?? {};
  if (!config || !opened) throw new InputError(`The run ${runId} has no data source.`);
  const source = { ...opened, agent, dataset: { ...opened.dataset, rows } };

  const rewards = [source.reward, ...Object.values(source.scores ?? {})];
  const labelKeys = rewards.flatMap((block) => prepareReward(block, "reward").labelKeys);
  if (source.human?.column !== undefined) labelKeys.push(source.human.column);
  const tasks: Task[] = [];
  const facts = await readTasks(
    store,
    source.dataset,
    { origin, labelKeys, owner: runId, isSent: true },
    async (some) => void tasks.push(...some),
  );
  // Checking an agent may start its tools' servers, which is too slow for every step.
  const columns = JSON.stringify([
    runId,
    ...[facts.metadataKeys, facts.hiddenKeys, facts.extras].map((of) => of.sort()),
  ]);
  if (!checkedColumns.has(columns)) {
    const work = {
      runId,
      tasks: 0,
      add: async (_source: number, some: readonly Task[]): Promise<void> => void (work.tasks += some.length),
    };
    const { warnings } = await freezeSource({ host, config, limits, work }, source, 0);
    for (const warning of warnings) await addRunWarning(store, runId, warning);
    checkedColumns.set(columns, true);
  }
  const model = await modelFor(host, run, asked.model);
  return addBatch(store, { runId, step, rollouts, keep: asked.keep ?? null, ...model }, tasks, limits, keyed);
}
