import { z } from "zod";
import { NotFoundError } from "./errors";
import { isRecord, type JsonObject, withFields } from "./json";
import { NOT_ASKED, type Reward, type RunStatus, type StopReason, type TrajectoryStatus } from "./outcomes";
import type { SandboxConfig } from "./sandbox-config";
import type { Task } from "./task";
import type { TrajectoryEvent } from "./events";
import type { Origin } from "./origin";
import { listedPriceSchema, type Price } from "./price";
import type { ModelConfig } from "./model-config";
import { type AgentBlock, type DataSourceConfig, dataSourcesOf, type RewardBlock, type RunConfig } from "./run-config";
import { rewardsIn, rewardVersionsSchema } from "./reward-versions";
import { named, type Scores } from "./scores";

/**
 * A `trial` is the launch form's few rows, a `fork` belongs to its parent's page, and a `scoring` is the job that adds
 * a score to its parent. An `optimization` only holds the tasks and the agent of one. None of them is listed among runs.
 */
export const RUN_KINDS = [
  "run",
  "trial",
  "import",
  "rescore",
  "fork",
  "served",
  "scoring",
  "optimization",
  "traces",
  "training",
] as const;
export type RunKind = (typeof RUN_KINDS)[number];

/** Whether runs of this kind take trajectories as they come. */
export const isOpenKind = (kind: RunKind): boolean => kind === "served" || kind === "traces";

/** Whether runs of this kind can be scored by rules as they grow. */
export const takesRules = (kind: RunKind): boolean => isOpenKind(kind) || kind === "training";

/** An `agent` block that needs no lookup: `name` is a registered agent, and files and saved agents are read in. */
export type ResolvedAgent = AgentBlock & { name: string };

/** A block that was checked at launch and is kept as it was, so that a stricter rule cannot lock an old run. */
const checked = <Block>(): z.ZodCustom<Block, Block> => z.custom<Block>(isRecord);

const frozenDatasetSchema = z.object({
  name: z.string(),
  /** Of the content, so that the same rows have one hash by upload and by path. */
  hash: z.string(),
  dataset_id: z.string().optional(),
  version: z.number().optional(),
  /** Of a stored dataset that was joined to it. */
  joined_version: z.number().optional(),
});

const frozenSourceSchema = z.object({
  name: z.string(),
  /** As it was launched. Absent, like `settings`, from a run that was not launched here. */
  config: checked<DataSourceConfig>().optional(),
  dataset: frozenDatasetSchema,
  tasks: z.number(),
  rollouts: z.number(),
  /** For people: `calculator`, `solver@3`, `single request`. */
  agent_label: z.string(),
  agent: checked<ResolvedAgent>().optional(),
  graph: z.object({ config: checked<JsonObject>(), hash: z.string() }).optional(),
  reward_name: z.string(),
});

export const forkEditSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("message"), seq: z.number().int().nonnegative(), content: z.string() }),
  z.object({ kind: z.literal("node_prompt"), node: z.string(), prompt: z.string() }),
]);
export type ForkEdit = z.output<typeof forkEditSchema>;

export interface ForkPlan {
  /** For each task of the fork, the ordinal of the parent run's trajectory. */
  originals: number[];
  /** Model calls that replied at or before this event are replayed. Absent when rows simply run again. */
  at_seq?: number;
  edit?: ForkEdit;
}

/** How the parent run's trajectories are scored again. */
export interface RescorePlan {
  reward: RewardBlock;
  /** For each data source. */
  sandboxes: SandboxConfig[];
  /** For a judge that names none. */
  model?: ModelConfig;
  /** For a `scoring`: the name under which its verdicts go to the parent. */
  as?: string;
}

const frozenModelSchema = z.object({
  label: z.string(),
  connection: z.string().optional(),
  priced: z.boolean(),
  /** The config or the provider sets its price, so the prices of Settings do not apply. */
  own_price: z.boolean(),
  listed_price: listedPriceSchema.optional(),
  /** Who serves it, by OpenTelemetry's name. */
  service: z.string().optional(),
});

/** The run takes its tasks in a random order and may end before the last, so its intervals are confidence sequences. */
const stopPlanSchema = z.object({
  seed: z.number(),
  /** The further score that decides, in place of the primary. */
  score: z.string().optional(),
  /** A gate's floor, which must be settled too. */
  min_reward: z.number().optional(),
  stopped: z.boolean().optional(),
});
export type StopPlan = z.output<typeof stopPlanSchema>;

/** All that a run used, fixed at its launch. */
export const frozenRunSchema = z.object({
  origin: checked<Origin>(),
  /** The config, less its data sources. */
  settings: checked<Omit<RunConfig, "data_source" | "data_sources">>().optional(),
  /** The config said `data_sources`, and not `data_source`. */
  lists_sources: z.boolean().optional(),
  model_label: z.string(),
  /** The model is the practice one. Every screen that shows the run's results must say so. */
  simulated: z.boolean(),
  sources: z.array(frozenSourceSchema),
  /** The hash of each file of code, by absolute path. */
  code: z.record(z.string(), z.string()),
  warnings: z.array(z.string()),
  /** The files of `code` that are plugins, and those that agents load by path. The rest are what plugins import. */
  plugins: z.array(z.string()).optional(),
  agent_files: z.array(z.string()).optional(),
  /** The run's own model first, then those that its nodes, judges and users name. */
  models: z.array(frozenModelSchema).optional(),
  /** The dated list that priced calls which were made elsewhere, and came in traces. */
  price_list: z.string().optional(),
  /** The prices of Settings at the launch. */
  prices: z.array(checked<Price & { model: string; connection?: string }>()).optional(),
  /** It scores the tries of a fork or a trial again, which are no sample of their dataset. */
  unranked: z.boolean().optional(),
  reward_versions: rewardVersionsSchema.optional(),
  /** A re-scored run keeps the further scores of the first run, which these versions gave. */
  kept_versions: rewardVersionsSchema.optional(),
  /** It has only the tasks that this optimisation held out. */
  held_out_by: z.string().optional(),
  fork: checked<ForkPlan>().optional(),
  rescore: checked<RescorePlan>().optional(),
  stop_early: stopPlanSchema.optional(),
});

export type FrozenDataset = z.output<typeof frozenDatasetSchema>;
export type FrozenModel = z.output<typeof frozenModelSchema>;
export type FrozenSource = z.output<typeof frozenSourceSchema>;
export type FrozenRun = z.output<typeof frozenRunSchema>;

/** The names of the rewards that give a run its verdicts. */
export function rewardsOfRun({ sources, rescore }: FrozenRun): string[] {
  if (rescore) return rewardsIn([rescore.reward]);
  return rewardsIn(sources.flatMap(({ config }) => [config?.reward, ...Object.values(config?.scores ?? {})]));
}

/** The dated price list behind a run's costs. Null when it uses none. */
export function priceSourceOf({ models = [], price_list }: FrozenRun): string | null {
  const lists = [price_list, ...models.map(({ listed_price }) => listed_price?.source)];
  return [...new Set(lists.filter(Boolean))].join(", ") || null;
}

/** Puts a config into a record, each data source beside what was found out about it. */
export function withConfig(frozen: FrozenRun, config: RunConfig): FrozenRun {
  const { data_source: _one, data_sources, ...settings } = config;
  const sources = frozen.sources.map((source, at) => ({ ...source, config: dataSourcesOf(config)[at] }));
  return { ...frozen, settings, lists_sources: data_sources !== undefined, sources };
}

export function configOf({ settings, lists_sources, sources }: FrozenRun): RunConfig | null {
  if (!settings) return null;
  const given = sources.flatMap(({ config }) => config ?? []);
  return lists_sources
    ? withFields(settings, { data_sources: given })
    : withFields(settings, { data_source: given[0] });
}

export interface RunRecord {
  id: string;
  name: string;
  kind: RunKind;
  status: RunStatus;
  message: string | null;
  /** A view of `frozen` in the shape of a config file. Null for a run that was not launched here, such as an import. */
  readonly config: RunConfig | null;
  frozen: FrozenRun;
  parentId: string | null;
  sweepId: string | null;
  owner: string | null;
  author: string | null;
  /** `open` or `held` while a trainer may send it rows. */
  intake?: string | null;
  searchSlot: number;
  tasks: number;
  total: number;
  revision: number;
  spentTokens: number;
  spentCost: number;
  createdAt: number;
  startedAt: number | null;
  finishedAt: number | null;
  /** Never stored. `viewRun` sets it, and every analysis of the record then reads that score as the reward. */
  view?: ScoreView;
}

export function stoppedEarly({ status, frozen }: RunRecord): boolean {
  return status === "finished" && frozen.stop_early?.stopped === true;
}

/** One further score of a run, and what is known of how it was made. */
export interface ScoreView {
  score: string;
  /** For each data source. Null for an imported score, and for a source without it. */
  rewards: (RewardBlock | null)[];
  /** For a judge that names none. */
  model?: ModelConfig;
  /** For a scan, what decides its verdicts, as JSON. Its 1 is a yes, which need not be good. */
  scan?: string;
}

/** How an attempt ended. */
export interface TrajectoryResult {
  status: Extract<TrajectoryStatus, "scored" | "unscored" | "failed">;
  stopReason: StopReason | null;
  answer: string;
  reward: Reward | null;
  scores?: Scores;
  /** Why it failed or has no score. */
  cause: string | null;
  durationMs: number;
  events: readonly TrajectoryEvent[];
  workspace?: Uint8Array;
}

/** A stored trajectory, whole. */
export interface TrajectoryRecord extends Omit<TrajectoryResult, "status" | "workspace"> {
  id: string;
  runId: string;
  ordinal: number;
  taskIndex: number;
  source: number;
  rollout: number;
  attempt: number;
  status: TrajectoryStatus;
  task: Task;
}

/** A trajectory with the score that its run is viewed by in the place of its reward. */
export function asViewed({ view }: Pick<RunRecord, "view">, trajectory: TrajectoryRecord): TrajectoryRecord {
  if (!view) return trajectory;
  const reward = named(trajectory.scores, view.score) ?? null;
  if (!reward && trajectory.status !== "scored" && trajectory.status !== "unscored") return trajectory;
  if (reward?.valid) return { ...trajectory, reward, status: "scored", cause: null };
  return {
    ...trajectory,
    reward,
    status: "unscored",
    cause: reward?.reason ?? `${NOT_ASKED.score} "${view.score}".`,
  };
}

export function trajectoryId(runId: string, ordinal: number): string {
  return `${runId}-${ordinal}`;
}

export type TrajectoryPlace = Pick<TrajectoryRecord, "runId" | "ordinal">;

export function parseTrajectoryId(id: string): TrajectoryPlace | undefined {
  const [, runId, ordinal] = /^(\w+)-(\d{1,9})$/.exec(id) ?? [];
  return runId === undefined ? undefined : { runId, ordinal: Number(ordinal) };
}

export function requirePlace(id: string): TrajectoryPlace {
  const place = parseTrajectoryId(id);
  if (!place) throw new NotFoundError(`No trajectory has the id "${id}".`);
  return place;
}
