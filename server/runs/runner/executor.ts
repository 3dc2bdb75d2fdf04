import pLimit from "p-limit";
import type { AnySignal } from "@/agents/base/light-signal";
import { InputError, PauseError, PermanentError } from "@/core/errors";
import { prepareReward } from "@/agents/rewards/prepare-reward";
import type { RunEnvironment } from "@/agents/base/run-environment";
import { createSandboxPool } from "@/agents/sandbox/sandbox-pool";
import type { EventLog } from "@/core/event-log";
import { withFields } from "@/core/json";
import type { Router, RouterSetup } from "@/server/models/router/router";
import type { Claim } from "@/server/store/leases";
import { addRunWarning } from "@/server/store/runs";
import type { Store } from "@/server/store/store";
import { readTrajectories, readWorkspace } from "@/server/store/trajectory-records";
import { openRouter, rolloutSpec } from "../rollout/open-rollout";
import { StepRouters } from "./step-routers";
import { replayFor } from "./fork-lineage";
import { launchListedPrices } from "@/server/models/connections/listed-prices";
import { launchPrices } from "@/server/models/connections/prices";
import { rescoreTrajectory } from "../rollout/rescore-trajectory";
import { rollout } from "../rollout/rollout";
import { dataSourcesOf, type RunConfig } from "@/core/run-config";
import {
  type RescorePlan,
  type RunRecord,
  trajectoryId,
  type TrajectoryRecord,
  type TrajectoryResult,
} from "@/core/run-record";
import { keepCheckpoint, readWait } from "@/server/store/waits";

/** Makes one attempt at a trajectory. Throws when it broke. */
export type Executor = (claim: Claim, log: EventLog, signal: AnySignal) => Promise<TrajectoryResult>;

interface RunResources {
  store: Store;
  record: RunRecord;
  run: RunEnvironment;
  router: Router;
}

function at<Item>(items: readonly Item[], source: number): Item {
  const item = items[source];
  if (item === undefined) throw new PermanentError(`The run has no data source ${source}.`);
  return item;
}

async function originalOf({ store, record }: RunResources, ordinal: number | undefined): Promise<TrajectoryRecord> {
  const [original] = await readTrajectories(store, record.parentId ?? "", ordinal === undefined ? [] : [ordinal]);
  if (!original) throw new PauseError(`The run that this one came from, ${record.parentId}, was deleted.`);
  return original;
}

async function agentExecutor(resources: RunResources, config: RunConfig): Promise<Executor> {
  const { record, run, router } = resources;
  const specs = await Promise.all(
    dataSourcesOf(config).map(async (source, index) => {
      const { agent } = at(record.frozen.sources, index);
      if (!agent) throw new InputError("The run has no agent.");
      return { spec: await rolloutSpec(run, router, source, agent), hasSandbox: source.sandbox.type !== "none" };
    }),
  );
  // LangGraph is slow to load, which must not count as the first trajectories' time.
  if (record.frozen.sources.some(({ agent }) => agent?.name === "graph")) await import("@/agents/graph/compile");
  const withinSandboxLimit = pLimit(config.max_sandboxes ?? Infinity);
  const stepRouters = record.kind === "training" ? new StepRouters(resources.store, record.id, router) : undefined;

  return async (claim, log, signal) => {
    const { spec, hasSandbox } = at(specs, claim.source);
    const replay = record.frozen.fork && (await replayFor(resources.store, record, claim.taskIndex));
    const id = trajectoryId(record.id, claim.ordinal);
    const place = { runId: record.id, ordinal: claim.ordinal };
    const wait = claim.attempt > 1 ? await readWait(resources.store, place) : undefined;
    const lease = { attempt: claim.attempt, ...place };
    const resume = wait && { ...wait, keep: (text: string) => keepCheckpoint(resources.store, lease, text) };
    const options = { mayWait: true, resume, rollout: claim.rollout, log, signal, trajectoryId: id, ...replay };
    const start = (): Promise<TrajectoryResult> =>
      stepRouters?.lend(claim, (lent) => rollout(withFields(spec, { router: lent }), claim.task, options)) ??
      rollout(spec, claim.task, options);
    return hasSandbox ? withinSandboxLimit(start) : start();
  };
}

function rescoreExecutor(resources: RunResources, plan: RescorePlan): Executor {
  const { store, record, run, router } = resources;
  const scorer = prepareReward(plan.reward, "reward");
  const pools = plan.sandboxes.map((sandbox) => createSandboxPool(sandbox, run));
  return async ({ ordinal, source, rollout: number }, _log, signal) => {
    const original = await originalOf(resources, ordinal);
    const restore = await readWorkspace(store, original.runId, ordinal);
    const sandboxes = at(pools, source);
    return rescoreTrajectory({
      original,
      scorer,
      labelColumn: record.config ? dataSourcesOf(record.config)[source]?.dataset.label_key : undefined,
      addsScore: plan.as !== undefined,
      run,
      router,
      sandboxes,
      restore,
      rollout: number,
      signal,
      trajectoryId: trajectoryId(record.id, ordinal),
    });
  };
}

/** An imported run, or one of a `url` agent, may have no model, and a judge must not fall back on the practice one unseen. */
function withoutDefaultModel(router: Router): Router {
  return {
    ...router,
    openAttempt(setup) {
      const attempt = router.openAttempt(setup);
      const complete = attempt.complete.bind(attempt);
      attempt.complete = (request, options) =>
        options?.model === undefined
          ? Promise.reject(new PermanentError("This run has no model of its own. Name one in the reward's `model`."))
          : complete(request, options);
      return attempt;
    },
  };
}

/** Makes what a run's trajectories share, once: the Router, and each data source's agent, reward and sandboxes. */
export async function openExecutor(
  store: Store,
  record: RunRecord,
  run: RunEnvironment,
  onSpend: RouterSetup["onSpend"],
  gate?: RouterSetup["gate"],
): Promise<Executor> {
  const { config, frozen } = record;
  if (frozen.prices) launchPrices.set(run, frozen.prices);
  launchListedPrices.set(run, frozen.models?.flatMap(({ listed_price }) => listed_price ?? []) ?? []);
  const model = frozen.rescore ? frozen.rescore.model : config?.model;
  const setup: RouterSetup = {
    ...{ store, run, onSpend, gate },
    model: model ?? { provider: "practice" },
    onWarning: (warning) => addRunWarning(store, record.id, warning),
    sampling: config?.sampling,
    recordTokens: config?.record_tokens,
    cache: config?.cache,
  };
  const router = await openRouter(setup);
  const resources = { store, record, run, router: model ? router : withoutDefaultModel(router) };
  if (frozen.rescore) return rescoreExecutor(resources, frozen.rescore);
  if (!config) throw new InputError("The run was not launched here, so it has nothing to run.");
  return agentExecutor(resources, config);
}
