import { InputError } from "@/core/errors";
import { takesRules, type RunRecord } from "@/core/run-record";
import { BUILT_IN_VERSIONS } from "@/core/reward-versions";
import { dataSourcesOf, type RewardBlock, type RunConfig } from "@/core/run-config";
import { stableJson } from "@/core/json";
import { named } from "@/core/scores";
import { getRun, listRuns } from "./runs";
import { scanJobs } from "./scans";
import { storedScoreNames } from "./scores";
import type { Store } from "./store";
import { readRules } from "./score-rules";

/** The scores that the run was launched with. */
export function declaredScores({ frozen }: RunRecord): string[] {
  return [...new Set(frozen.sources.flatMap(({ config }) => Object.keys(config?.scores ?? {})))];
}

/** The jobs that add scores to a run, or one score, newest first. */
export async function scoringJobs(store: Store, runId: string, score?: string): Promise<RunRecord[]> {
  const jobs = await listRuns(store, { kinds: ["scoring"], parentId: runId });
  return jobs.filter(({ frozen }) => score === undefined || frozen.rescore?.as === score);
}

export async function scoreNames(store: Store, run: RunRecord): Promise<string[]> {
  const added = (await scoringJobs(store, run.id)).flatMap(({ frozen }) => frozen.rescore?.as ?? []);
  const ruled = takesRules(run.kind) ? (await readRules(store, run.id)).map(({ name }) => name) : [];
  const scanned = (await scanJobs(store, run.id)).map(({ subject }) => subject);
  return [
    ...new Set([...declaredScores(run), ...(await storedScoreNames(store, run.id)), ...added, ...ruled, ...scanned]),
  ];
}

export function noSuchScore(holder: string, score: string, names: readonly string[]): InputError {
  const has = names.length > 0 ? `Its further scores are: ${names.join(", ")}.` : "It has only its primary reward.";
  return new InputError(`${holder} has no score "${score}". ${has}`);
}

/** Refuses a misspelt score before the run is paid for. */
export function requireScore(config: RunConfig, score: string | undefined, holder = "--score: the config"): void {
  const names = dataSourcesOf(config).flatMap(({ scores = {} }) => Object.keys(scores));
  if (score !== undefined && !names.includes(score)) throw noSuchScore(holder, score, [...new Set(names)]);
}

/** The run as one of its further scores sees it. Whatever takes the result reads that score as the reward. */
export async function viewOfRun(store: Store, run: RunRecord, score: string | undefined): Promise<RunRecord> {
  if (score === undefined) return run;
  const names = await scoreNames(store, run);
  if (!names.includes(score)) throw noSuchScore(`The run "${run.name}"`, score, names);
  const [job] = await scoringJobs(store, run.id, score);
  const rule = (await readRules(store, run.id)).find(({ name }) => name === score)?.recipe;
  const scans = await scanJobs(store, run.id, score);
  const isSimulatedScan = scans.some(({ plan }) => plan.simulated);
  const scan = scans.map(({ plan }) => stableJson(plan.input)).at(-1);
  const { frozen } = run;
  const rewards = frozen.sources.map(
    ({ config }) => rule?.reward ?? job?.frozen.rescore?.reward ?? named(config?.scores, score) ?? null,
  );
  return {
    ...run,
    view: { score, scan, rewards, model: job ? job.frozen.rescore?.model : (rule?.model ?? frozen.settings?.model) },
    frozen: {
      ...frozen,
      simulated: frozen.simulated || job?.frozen.simulated === true || rule?.simulated === true || isSimulatedScan,
      reward_versions: job
        ? job.frozen.reward_versions
        : rule
          ? BUILT_IN_VERSIONS
          : (frozen.kept_versions ?? frozen.reward_versions),
      sources: frozen.sources.map((source, at) => ({ ...source, reward_name: rewards[at]?.name ?? score })),
    },
  };
}

/** The block behind a data source's scores. An import has none. */
export function rewardOfSource({ frozen, view }: RunRecord, source: number): RewardBlock | undefined {
  return (
    (view ? view.rewards[source] : (frozen.rescore?.reward ?? frozen.sources[source]?.config?.reward)) ?? undefined
  );
}

/** The run's reward, if every data source has the same. */
export function ownReward(run: RunRecord): RewardBlock | undefined {
  const [first, ...others] = run.frozen.sources.map((_source, at) => rewardOfSource(run, at));
  return others.every((other) => other && first && stableJson(other) === stableJson(first)) ? first : undefined;
}

/** For scoring a run again with today's version of what scored it. */
export function requireOwnReward(run: RunRecord): RewardBlock {
  const reward = ownReward(run);
  if (!reward) throw new InputError(`reward: the run ${run.id} has no single reward of its own, so name one.`);
  return reward;
}

/** `getRun`, by a further score if one is named. */
export async function viewRun(store: Store, runId: string, score: string | undefined): Promise<RunRecord> {
  return viewOfRun(store, await getRun(store, runId), score);
}
