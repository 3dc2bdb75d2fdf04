import { ConflictError } from "@/core/errors";
import { stableJson } from "@/core/json";
import type { Origin } from "@/core/origin";
import { versionOf } from "@/core/reward-versions";
import { named } from "@/core/scores";
import { deleteRun } from "@/server/store/delete-run";
import { countTrajectories, markPaused } from "@/server/store/run-transitions";
import { getRun, updateRun } from "@/server/store/runs";
import { declaredScores, requireOwnReward, scoreNames, scoringJobs, viewRun } from "@/server/store/score-views";
import { deleteScore } from "@/server/store/scores";
import type { Store } from "@/server/store/store";
import { isLive, type RunStatus } from "@/core/outcomes";
import type { RunRecord } from "@/core/run-record";
import type { RescoreAsked, RescoreRequest } from "../launch/prepare-rescore";
import { resumeRun } from "./control-run";
import type { Services } from "./services";
import { audit } from "@/server/store/audit";

export interface ScoreRequest extends RescoreAsked {
  as: string;
  /** Drops the verdicts that the name already has. */
  replace?: boolean;
}

export interface ScoringProgress {
  job_id: string;
  score: string;
  status: RunStatus;
  message: string | null;
  done: number;
  total: number;
}

const isOpen = ({ status }: RunRecord): boolean => isLive({ status }) || status === "paused";

/** What decides a job's verdicts. A sealed key is encrypted anew each time, and decides none. */
function recipeOf({ frozen: { rescore, code, reward_versions } }: RunRecord): string {
  return stableJson([rescore, reward_versions ?? {}, Object.values(code).sort()]).replace(/\$\{sealed:[^}]*\}/g, "");
}

async function dropJobs({ store, supervisor }: Services, jobs: readonly RunRecord[]): Promise<void> {
  for (const { id } of jobs) {
    await markPaused(store, id, null);
    await supervisor.leave(id);
    await deleteRun(store, id);
  }
}

/** Takes a further score from a run, stopping any job that is adding it. The primary score is never touched. */
export async function removeScore(services: Services, runId: string, name: string): Promise<void> {
  const { store } = services;
  await viewRun(store, runId, name);
  const run = await getRun(store, runId);
  const isDeclared = declaredScores(run).includes(name);
  if (isDeclared && isOpen(run))
    throw new ConflictError(
      `The run is ${run.status}, and still scores "${name}". Let it finish, or cancel it, first.`,
    );
  await dropJobs(services, await scoringJobs(store, runId, name));
  await deleteScore(store, runId, name);
  await audit(services, "deleted the score", `${name} of ${run.name} (${runId})`);
  if (!isDeclared) return;
  const sources = run.frozen.sources.map(({ config, ...source }) => {
    const kept = Object.entries(config?.scores ?? {}).filter(([other]) => other !== name);
    return {
      ...source,
      config: config && { ...config, scores: kept.length > 0 ? Object.fromEntries(kept) : undefined },
    };
  });
  await updateRun(store, runId, { frozen: { ...run.frozen, sources } });
}

/**
 * Adds a score to a run, as a job that survives a crash. Asking again for the same goes on with what has no verdict;
 * another reward under a name that is taken needs `replace`, so that one mean never mixes two rewards.
 */
export async function addScore(
  services: Services,
  origin: Origin,
  { replace = false, ...asked }: ScoreRequest,
): Promise<{ run_id: string; score: string; job_id: string }> {
  const { store, hosts, supervisor } = services;
  const { runId, as: score } = asked;
  const own = async (): Promise<Pick<RescoreRequest, "reward" | "model">> => {
    const viewed = await viewRun(store, runId, score);
    return { reward: requireOwnReward(viewed), model: asked.model ?? (replace ? viewed.view?.model : undefined) };
  };
  const request = { ...asked, ...(asked.reward ? { reward: asked.reward } : await own()) };
  const run = await getRun(store, runId);
  const isTaken = (await scoreNames(store, run)).includes(score);
  // The job is stored paused. So a bad reward is refused before anything is dropped, and two requests see each other.
  const prepare = async (): Promise<RunRecord> =>
    getRun(store, await hosts.call(origin, "prepareRescore", { ...request, owner: supervisor.owner }));
  let job = await prepare();
  if (isTaken && replace) {
    await removeScore(services, runId, score);
    job = await prepare();
  }
  const jobs = await scoringJobs(store, runId, score);
  const earlier = jobs.slice(jobs.findIndex(({ id }) => id === job.id) + 1);
  const isAsLaunched = (): boolean =>
    !request.model &&
    Object.entries(job.frozen.reward_versions ?? {}).every(
      ([name, version]) => versionOf(name, run.frozen.kept_versions ?? run.frozen.reward_versions) === version,
    ) &&
    run.frozen.sources.every(({ config }) => stableJson(named(config?.scores, score)) === stableJson(request.reward));
  const differs =
    earlier.length > 0
      ? earlier.some((other) => recipeOf(other) !== recipeOf(job))
      : isTaken && !replace && !isAsLaunched();
  const underWay = earlier.findLast(isOpen);
  if (differs || underWay) await deleteRun(store, job.id);
  if (differs) {
    throw new ConflictError(
      `The run already has a score "${score}", made with another reward, version, model or code. Choose another name, or replace it.`,
    );
  }
  const { id, status } = underWay ?? job;
  if (status === "paused") await resumeRun(services, id);
  return { run_id: runId, score, job_id: id };
}

/** The jobs that are still adding a score to the run. */
export async function openScorings(store: Store, runId: string): Promise<ScoringProgress[]> {
  const jobs = (await scoringJobs(store, runId)).filter(isOpen);
  return Promise.all(
    jobs.map(async ({ id, frozen, status, message, total }) => {
      const { pending = 0, running = 0 } = await countTrajectories(store, id);
      return { job_id: id, score: frozen.rescore?.as ?? "", status, message, done: total - pending - running, total };
    }),
  );
}
