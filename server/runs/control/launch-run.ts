import { z } from "zod";
import { InputError, throwAt } from "@/core/errors";
import type { Origin } from "@/core/origin";
import { newId } from "@/server/system/ids";
import type { Services } from "./services";
import { deleteRun } from "@/server/store/delete-run";
import { getRun, listRuns } from "@/server/store/runs";
import { requireOwnReward, requireScore } from "@/server/store/score-views";
import type { DraftRequest } from "../launch/draft-run";
import type { ForkRequest } from "../launch/prepare-fork";
import type { RescoreAsked } from "../launch/prepare-rescore";
import { makeRun } from "./idempotency";
import { resumeRun } from "./control-run";
import { dataSourcesOf, type RunConfig, runConfigSchema } from "@/core/run-config";
import type { StopPlan } from "@/core/run-record";
import type { Store } from "@/server/store/store";
import { readTaskKeys } from "@/server/store/task-keys";

const TRIALS_KEPT = 50;

const launchedBy = ({ supervisor, caller }: Services): DraftRequest => ({
  owner: supervisor.owner,
  author: caller.name,
});

async function start(
  services: Services,
  prepare: (draft: DraftRequest) => Promise<string>,
): Promise<{ run_id: string }> {
  const runId = await makeRun(services, "run", (fresh) => prepare({ ...fresh, ...launchedBy(services) }));
  await services.onPrepared?.();
  await services.supervisor.take(runId);
  return { run_id: runId };
}

/** Checks a config, stores the run and starts it. Bad input starts nothing. A `training` run takes its rows later. */
export async function launchRun(
  services: Services,
  origin: Origin,
  config: RunConfig,
  kind: "run" | "training" = "run",
): Promise<{ run_id: string }> {
  return start(services, (draft) => services.hosts.call(origin, "prepareRun", { ...draft, config, kind }));
}

export async function dropOldTrials(store: Services["store"]): Promise<void> {
  for (const old of await listRuns(store, { kinds: ["trial"], offset: TRIALS_KEPT })) await deleteRun(store, old.id);
}

/** Runs the first rows of each data source once, outside the list of runs. Only the newest trials are kept. */
export async function launchTrial(
  services: Services,
  origin: Origin,
  full: RunConfig,
  rows: number,
): Promise<{ run_id: string }> {
  const { store, hosts } = services;
  const sources = dataSourcesOf(full).map((source) => ({
    ...source,
    num_trajectories_per_prompt: 1,
    dataset: { ...source.dataset, limit: Math.min(rows, source.dataset.limit ?? rows) },
  }));
  const config = full.data_sources ? { ...full, data_sources: sources } : { ...full, data_source: sources[0] };
  const trial = await start(services, (draft) => hosts.call(origin, "prepareRun", { ...draft, config, kind: "trial" }));
  await dropOldTrials(store);
  return trial;
}

/** The order is seeded by the first dataset's `seed`. */
export function stopPlanFor(configs: readonly RunConfig[], score: string | undefined): StopPlan {
  for (const config of configs) requireScore(config, score, "The config");
  return { seed: configs.flatMap(dataSourcesOf)[0]?.dataset.seed ?? 0, score };
}

async function tasksOf(store: Store, runId: string): Promise<string> {
  const keys = await readTaskKeys(store, runId, 0, (await getRun(store, runId)).tasks);
  return keys
    .map(([, source, identity]) => `${source} ${identity}`)
    .sort()
    .join();
}

export const sweepRequestSchema = z.object({
  configs: z.array(runConfigSchema).min(1).max(50),
  stop_early: z.boolean().optional().describe("Stop once one run is shown to be the best."),
  score: z.string().optional().describe("The further score that decides an early stop."),
});
type SweepOptions = Omit<z.output<typeof sweepRequestSchema>, "configs">;

/** Launches several configs as one sweep. If any is bad, none starts. */
export async function launchSweep(
  services: Services,
  origin: Origin,
  configs: RunConfig[],
  { stop_early, score }: SweepOptions = {},
): Promise<{ sweep_id: string; run_ids: string[] }> {
  const { store, hosts } = services;
  if (stop_early && configs.length < 2)
    throw new InputError("To stop early, a sweep needs at least two runs to tell apart.");
  const stopEarly = stop_early ? stopPlanFor(configs, score) : undefined;
  const sweepId = services.made?.earlier("sweep") ?? newId();
  await services.made?.record("sweep", sweepId);
  const runIds: string[] = [];
  try {
    for (const config of configs) {
      runIds.push(
        await makeRun(services, `run ${runIds.length}`, (fresh) =>
          hosts.call(origin, "prepareRun", {
            ...fresh,
            config,
            kind: "run",
            ...launchedBy(services),
            sweepId,
            held: true,
            stopEarly,
          }),
        ),
      );
    }
  } catch (error) {
    for (const runId of runIds) await deleteRun(store, runId);
    throwAt(`Run ${runIds.length + 1} of the sweep`)(error);
  }
  if (stopEarly && new Set(await Promise.all(runIds.map((id) => tasksOf(store, id)))).size > 1) {
    for (const runId of runIds) await deleteRun(store, runId);
    throw new InputError("To stop early, the runs of a sweep must all have the same tasks.");
  }
  for (const runId of runIds) await resumeRun(services, runId);
  return { sweep_id: sweepId, run_ids: runIds };
}

export async function launchRescore(
  services: Services,
  origin: Origin,
  request: RescoreAsked,
): Promise<{ run_id: string }> {
  const reward = request.reward ?? requireOwnReward(await getRun(services.store, request.runId));
  return start(services, (draft) => services.hosts.call(origin, "prepareRescore", { ...request, reward, ...draft }));
}

/** A fork runs the parent's own config, so it has the parent's origin. An edit is only ever text for the model. */
export async function launchFork(services: Services, request: Omit<ForkRequest, "owner">): Promise<{ run_id: string }> {
  const { store, hosts } = services;
  const { origin } = (await getRun(store, request.runId)).frozen;
  return start(services, (draft) => hosts.call(origin, "prepareFork", { ...request, ...draft }));
}
