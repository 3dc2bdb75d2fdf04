import { createHash } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import { stableJson } from "@/core/json";
import { rewardsIn, rewardVersionsSchema, versionOf } from "@/core/reward-versions";
import type { RunRecord } from "@/core/run-record";
import { rewardOfSource } from "@/server/store/score-views";
import type { Store } from "@/server/store/store";
import { readTaskKeys } from "@/server/store/task-keys";
import { loadRunTable, type TableView } from "../analysis/load-run-table";
import { finishedOrdinals, ordinalsWhere } from "../analysis/ordinals";
import type { RunTable } from "../analysis/run-table";
import { type ScoreRange, scoreRange, taskScores, type TaskScore } from "../analysis/task-scores";

export interface TaskResult extends Omit<TaskScore, "correct"> {
  source: number;
  identity: string;
  /** Equal for equal labels. Null when there is none, or it is not known. */
  label: string | null;
}

export const resultSourceSchema = z.object({
  name: z.string(),
  dataset_hash: z.string(),
  reward: z.string(),
  /** Of the reward's options. Null when they are not known, as in an import. */
  reward_hash: z.string().nullable(),
  /** Of the reward and its parts. Absent when all are at version 1. */
  reward_versions: rewardVersionsSchema.optional(),
});
export type ResultSource = z.output<typeof resultSourceSchema>;

/** One side of a comparison: a run, a part of one, or a baseline file. */
export interface TaskResults {
  name: string;
  /** The further score that these are results of. */
  score?: string;
  simulated: boolean;
  /** Of a run that was allowed to stop early. */
  sequential?: boolean;
  sources: ResultSource[];
  range: ScoreRange;
  tasks: readonly TaskResult[];
}

export interface RunResults extends TaskResults {
  run: RunRecord;
  view: TableView;
}

const TASKS_PER_READ = 10_000;

export function meanOf({ sum, scored }: TaskResult): number {
  return sum / scored;
}

function rewardVersions(run: RunRecord, source: number): Pick<ResultSource, "reward_versions"> {
  const raised = rewardsIn([rewardOfSource(run, source)])
    .map((name) => [name, versionOf(name, run.frozen.reward_versions)] as const)
    .filter(([, version]) => version > 1);
  return raised.length > 0 ? { reward_versions: Object.fromEntries(raised) } : {};
}

const shortHash = (text: string): string => createHash("sha256").update(text).digest().toString("hex", 0, 6);

function rewardHash(run: RunRecord, source: number): string | null {
  const { config, frozen, view } = run;
  const reward = rewardOfSource(run, source);
  if (!reward) return view?.scan === undefined ? null : shortHash(view.scan);
  // A judge that names no model is the run's model, and changes with it.
  const model = view ? view.model : (frozen.rescore?.model ?? config?.model);
  const judge = reward.name === "judge" && reward.model === undefined ? [model?.connection, model?.name] : [];
  return shortHash(withoutSecrets(stableJson([reward, judge])));
}

/** A sealed key is encrypted anew at each launch, so it would always look like a change. */
export function withoutSecrets(text: string): string {
  return text.replace(/\$\{sealed:[^}]*\}/g, "(secret)");
}

/** A spreadsheet's "7" is the same label as JSON's 7. */
function labelKey(json: string): string | null {
  if (json === "null") return null;
  return json.startsWith('"') ? json.slice(1, -1) : json;
}

async function readResults(store: Store, run: RunRecord, table: RunTable): Promise<Omit<TaskResults, "name">> {
  const tasks: TaskResult[] = [];
  for (let first = 0; first < run.tasks; first += TASKS_PER_READ) {
    if (first > 0) await nextTurn();
    for (const [taskIndex, source, identity, label] of await readTaskKeys(store, run.id, first, first + TASKS_PER_READ))
      tasks[taskIndex] = { taskIndex, source, identity, label: labelKey(label), scored: 0, sum: 0, missing: 0 };
  }
  const finished = Array.from(finishedOrdinals(table));
  for (const { taskIndex, scored, sum, missing } of taskScores(table, finished)) {
    const task = tasks[taskIndex];
    if (task) [task.scored, task.sum, task.missing] = [scored, sum, missing];
  }
  // A data source without the score has no rows in its table, and no part in a comparison by it.
  const covered = run.view && new Set(Array.from(ordinalsWhere(table), (at) => table.counts.source[at]));
  return {
    score: run.view?.score,
    simulated: run.frozen.simulated,
    sequential: table.sequential,
    sources: run.frozen.sources.map(({ name, dataset, reward_name }, at) => ({
      name,
      dataset_hash: dataset.hash,
      reward: reward_name,
      reward_hash: rewardHash(run, at),
      ...rewardVersions(run, at),
    })),
    range: scoreRange(table, finished),
    tasks: tasks.filter((task) => !covered || covered.has(task.source)),
  };
}

export async function loadRunResults(store: Store, run: RunRecord): Promise<RunResults> {
  const view = await loadRunTable(store, run);
  return { ...(await view.memo("task results", () => readResults(store, run, view.table))), name: run.name, run, view };
}
