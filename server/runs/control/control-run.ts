import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { ConflictError, InputError } from "@/core/errors";
import { isLive } from "@/core/outcomes";
import { strictObject } from "@/core/parse-input";
import { total } from "@/core/summary";
import { hashFile, pluginFiles } from "../plugins/plugin-files";
import type { Services } from "./services";
import { BEING_DELETED, deleteRun } from "@/server/store/delete-run";
import { countTrajectories, markCancelled, markPaused, markResumed } from "@/server/store/run-transitions";
import { getRun, listRuns, updateRun } from "@/server/store/runs";
import { reachedCap } from "../runner/run-policy";
import { type FrozenRun, type RunRecord, rewardsOfRun, withConfig } from "@/core/run-record";
import { BUILT_IN_VERSIONS, versionOf } from "@/core/reward-versions";
import { audit } from "@/server/store/audit";

export const resumeOptionsSchema = strictObject({
  retry_failed: z.boolean().optional().describe("Also run the failed trajectories again."),
  force: z.boolean().optional().describe("Go on although the run's code has changed."),
  max_cost: z.number().positive().optional().describe("A new cap, in dollars."),
  max_total_tokens: total.positive().optional().describe("A new cap."),
});
export type ResumeOptions = z.output<typeof resumeOptionsSchema>;

async function getLaunchedRun({ store }: Services, runId: string): Promise<RunRecord> {
  const run = await getRun(store, runId);
  if (run.kind === "import" || run.kind === "served" || run.kind === "traces")
    throw new InputError(`The run ${runId} only holds a record, so it has no work to control.`);
  return run;
}

/** Attempts under way are dropped, and start again on resume. */
export async function pauseRun(services: Services, runId: string): Promise<void> {
  const { status } = await getLaunchedRun(services, runId);
  if (!(await markPaused(services.store, runId, null)) && status !== "paused")
    throw new ConflictError(`The run ${runId} has already ended.`);
  await services.supervisor.leave(runId);
}

export async function cancelRun(services: Services, runId: string): Promise<void> {
  const { status } = await getLaunchedRun(services, runId);
  if (!(await markCancelled(services.store, runId)) && status !== "cancelled")
    throw new ConflictError(`The run ${runId} has already finished.`);
  await services.supervisor.leave(runId);
}

/** Results from before and after a change of code would be averaged as one, so the change must be accepted. */
async function acceptCode({ store, hosts }: Services, frozen: FrozenRun, force: boolean): Promise<FrozenRun> {
  // On another machine than the launcher's, the same plugin may lie in another folder.
  const here = new Set(pluginFiles(store.home, frozen.origin).map(hashFile));
  const changed = Object.entries(frozen.code).flatMap(([file, hash]) =>
    hashFile(file) === hash || here.has(hash) ? [] : [file],
  );
  if (changed.length === 0) return frozen;
  if (!force) {
    throw new ConflictError(
      `The run's code has changed since its launch: ${changed.join(", ")}. Resume with --force to mix results from both versions, or launch a new run.`,
    );
  }
  const files = frozen.agent_files ?? [];
  const warnings = [...frozen.warnings, `Resumed over changed code: ${changed.join(", ")}.`];
  return { ...frozen, ...(await hosts.call(frozen.origin, "freezeCode", files)), warnings };
}

/** A run from before an upgrade keeps its old versions on record, so that a comparison still offers to re-score it. */
function withVersionWarning(frozen: FrozenRun): FrozenRun {
  const added = rewardsOfRun(frozen).flatMap((name) => {
    const [was, is] = [versionOf(name, frozen.reward_versions), versionOf(name, BUILT_IN_VERSIONS)];
    return was < is
      ? `Begun with version ${was} of "${name}" and resumed with version ${is}. Re-score it to use one.`
      : [];
  });
  return { ...frozen, warnings: [...new Set([...frozen.warnings, ...added])] };
}

/** Takes a run over and goes on with what has no result. Does nothing when everything has one. */
export async function resumeRun(services: Services, runId: string, options: ResumeOptions = {}): Promise<void> {
  const { store, supervisor } = services;
  const { force = false, retry_failed = false, max_cost, max_total_tokens } = options;
  const run = await getLaunchedRun(services, runId);
  if (run.kind === "training" && retry_failed)
    throw new InputError(`The groups of the run ${runId} have gone to its trainer, so none can be run again.`);
  if (run.status === "finished" && !(retry_failed && (await countTrajectories(store, runId)).failed)) return;
  if (run.kind === "rescore" && (retry_failed || run.status === "cancelled")) {
    throw new InputError(`The run ${runId} only scores another. Go on with ${run.parentId}, then score that again.`);
  }

  const config = run.config && {
    ...run.config,
    max_cost: max_cost ?? run.config.max_cost,
    max_total_tokens: max_total_tokens ?? run.config.max_total_tokens,
  };
  const unpriced =
    ["run", "training"].includes(run.kind) &&
    max_cost !== undefined &&
    run.frozen.models?.find(({ priced }) => !priced);
  if (unpriced) {
    throw new InputError(
      `max_cost: ${unpriced.label} had no price when the run was launched, so the cap could not hold. Use max_total_tokens.`,
    );
  }
  const cap = reachedCap({ config }, run.spentTokens, run.spentCost);
  if (cap !== undefined) throw new InputError(`${cap} (--max-cost, --max-total-tokens)`);
  const accepted = withVersionWarning(await acceptCode(services, run.frozen, force));
  // A retry may unsettle the answer, so the run has to stop anew.
  const frozen = { ...accepted, stop_early: accepted.stop_early && { ...accepted.stop_early, stopped: false } };
  await updateRun(store, runId, { frozen: config ? withConfig(frozen, config) : frozen });

  await supervisor.leave(runId);
  await markResumed(store, run, supervisor.owner, retry_failed);
  await supervisor.take(runId);
}

async function forgetHistories(home: string, runId: string): Promise<void> {
  const folder = join(home, "cache", "history");
  const names = await readdir(folder).catch(() => []);
  for (const name of names) if (name.startsWith(`${runId}-`)) await rm(join(folder, name), { force: true });
}

/** A re-score reads each trajectory from the run that it scores, until it has ended. */
async function requireNoRescore(store: Services["store"], runId: string): Promise<void> {
  for (const { id, kind, name, status } of await listRuns(store, { kinds: ["rescore", "fork"], parentId: runId })) {
    if (kind === "fork") await requireNoRescore(store, id);
    else if (isLive({ status }) || status === "paused")
      throw new ConflictError(`"${name}" is still scoring this run. Let it finish, or cancel it, first.`);
  }
}

/** Deletes a run with its forks, and gives the space back. */
export async function removeRun({ store, supervisor, caller }: Services, runId: string): Promise<void> {
  await requireNoRescore(store, runId);
  const children = await listRuns(store, { kinds: ["fork", "scoring"], parentId: runId });
  const run = await getRun(store, runId);
  for (const { id } of [run, ...children]) {
    await markPaused(store, id, BEING_DELETED);
    await supervisor.leave(id);
  }
  await deleteRun(store, runId);
  await audit({ store, caller }, "deleted the run", `${run.name} (${runId})`);
  await forgetHistories(store.home, runId);
  await store.reclaimSpace();
}
