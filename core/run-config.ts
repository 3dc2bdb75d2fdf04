import { z } from "zod";
import { jsonObjectSchema, strictObject } from "./parse-input";
import { sandboxConfigSchema } from "./sandbox-config";
import { userConfigSchema } from "./user-config";
import { expandBenchmark, findBenchmark, spelledOut, unknownBenchmark } from "./benchmarks";
import { benchmarkChoiceSchema, datasetConfigSchema } from "./dataset-config";
import { isRecord, type JsonObject } from "./json";
import { modelConfigSchema, samplingSchema } from "./model-config";
import { byScoreName } from "./scores";
import { humanConfigSchema } from "./human";

export const DEFAULT_TIMEOUT_S = 3600;

const count = z.number().int().positive();
const tokenLimit = z.number().int().nonnegative();

/** The fields that every agent takes. The others go to the agent's own schema. */
export const agentBlockSchema = z
  .object({
    name: z
      .string()
      .nullish()
      .describe("A built-in or a plugin's. The key `graph`, `config`, `command` or `url` implies it."),
    saved: z
      .string()
      .min(1)
      .optional()
      .describe("An agent saved in the editor: `name` for its newest version, or `name@version`."),
    max_turns: count
      .optional()
      .describe("Model requests in a trajectory, over all nodes. Default: 500, or 20 for `calculator` and `shell`."),
    context_length: tokenLimit.optional().describe("Tokens in a request and its reply."),
    timeout_s: z
      .number()
      .positive()
      .max(2_000_000)
      .optional()
      .describe("After this the trajectory is scored on what it has written. Default: 3600."),
  })
  .catchall(z.json());

export const rewardBlockSchema = z.object({ name: z.string().min(1) }).catchall(z.json());

export const dataSourceSchema = strictObject({
  name: z.string().min(1).optional().describe("By default, the dataset's."),
  benchmark: benchmarkChoiceSchema
    .optional()
    .describe("A name, or `{name, subset, from}`. It stands for `dataset` and `reward`."),
  dataset: datasetConfigSchema.describe("The rows, and how they become tasks."),
  num_trajectories_per_prompt: count.default(1).describe("Tries of each task."),
  agent: agentBlockSchema.nullish().describe("By default, one model request."),
  reward: rewardBlockSchema.describe("Its `name` and options."),
  scores: byScoreName(rewardBlockSchema)
    .optional()
    .describe("Further rewards, by name. They never move the primary score."),
  max_response_len_per_trajectory: tokenLimit.optional().describe("Tokens of replies and tool results, summed."),
  sandbox: sandboxConfigSchema.default({ type: "none" }).describe("Its `type` and options."),
  user: userConfigSchema.optional().describe("A simulated user, who answers the agent."),
  human: humanConfigSchema
    .optional()
    .describe("Who answers in a person's place, and which of the task's tools need approval."),
  environment: z
    .object({ name: z.string().min(1) })
    .catchall(z.json())
    .optional()
    .describe("Gives each task tools, their state and a check of it: a plugin's `name`, or `mcp`."),
  state_key: z.string().min(1).optional().describe("The metadata key whose object seeds each trajectory's tool state."),
  keep_workspace: z
    .boolean()
    .optional()
    .describe("Keeps each final workspace, so that a sandbox reward can score the run again."),
});

function withBenchmark(source: unknown, context: z.RefinementCtx): unknown {
  if (!isRecord(source) || source.benchmark === undefined) return source;
  const { data: choice, error } = benchmarkChoiceSchema.safeParse(source.benchmark);
  if (choice && findBenchmark(choice)) return expandBenchmark(source as JsonObject);
  const message = choice ? unknownBenchmark(spelledOut(choice).name) : error?.issues[0]?.message;
  context.addIssue({ code: "custom", path: ["benchmark"], message });
  return z.NEVER;
}

// As a request gives it, neither `dataset` nor `reward` is required.
const givenSourceSchema = z.preprocess(withBenchmark, dataSourceSchema).meta({ required: [] });

/** Whether an `agent` block is a `url` agent, which calls a model of its own. */
export function isService(agent: Record<string, unknown> | null | undefined): boolean {
  return agent?.name ? agent.name === "url" : agent?.url !== undefined;
}

/** Whether an `agent` block never calls the run's model. */
export function needsNoModel(agent: Record<string, unknown> | null | undefined): boolean {
  return isService(agent) || agent?.name === "oracle" || agent?.name === "nop";
}

/** Harbor's tasks are written for containers, and with no limit on processes. */
function withHarborSandbox(source: DataSourceConfig): DataSourceConfig {
  const isHarbor = source.dataset?.format === "harbor" || source.reward?.name === "harbor";
  if (!isHarbor || !["none", "docker"].includes(source.sandbox.type)) return source;
  return { ...source, sandbox: { max_processes: 4096, ...source.sandbox, type: "docker" } };
}

/** A run config that need not name a model, as one that is only checked. */
export const modelFreeConfigSchema = strictObject({
  name: z.string().optional().describe("By default, made from the agent and the dataset."),
  model: modelConfigSchema.optional().describe("A run whose agents are all `url`, `oracle` or `nop` needs none."),
  sampling: samplingSchema
    .optional()
    .describe("Replaces what the agent sends. `null` removes a parameter, and `extra_body` adds any other."),
  concurrency: count.default(16).describe("Trajectories under way at once, over all workers."),
  retry_limit: z
    .number()
    .int()
    .nonnegative()
    .max(100)
    .default(3)
    .describe("Further attempts after one breaks, each with a fresh agent and sandbox."),
  max_sandboxes: count.optional().describe("Trajectories that hold a sandbox at once."),
  max_cost: z
    .number()
    .positive()
    .optional()
    .describe("In dollars. Reaching it pauses the run; calls under way can overshoot it."),
  max_total_tokens: count.optional().describe("Likewise, in tokens."),
  record_tokens: z.boolean().optional().describe("Keeps token ids and logprobs, for training."),
  cache: z
    .boolean()
    .optional()
    .describe("Replays, at no cost, stored replies to the same request and try of a task, a judge's too."),
  tools: z
    .record(z.string(), jsonObjectSchema)
    .optional()
    .describe("Tool settings, HTTP tools and MCP servers by name, for every agent of the run."),
  data_source: givenSourceSchema.optional().describe("The tasks, with their agent and reward."),
  data_sources: z
    .array(givenSourceSchema)
    .min(1)
    .optional()
    .describe("In its place, a list of them. Each is reported apart, and all together."),
}).refine((config) => (config.data_source === undefined) !== (config.data_sources === undefined), {
  error: "give either data_source or data_sources",
});

export const runConfigSchema = modelFreeConfigSchema.refine(
  ({ model, data_source, data_sources = [data_source] }) =>
    model !== undefined || data_sources.every((source) => needsNoModel(source?.agent)),
  {
    path: ["model"],
    error: "is required",
  },
);

export type AgentBlock = z.output<typeof agentBlockSchema>;
export type RewardBlock = z.output<typeof rewardBlockSchema>;
export type DataSourceConfig = z.output<typeof dataSourceSchema>;
export type RunConfig = z.output<typeof runConfigSchema>;
export type RunConfigInput = z.input<typeof runConfigSchema>;

export function dataSourcesOf(config: RunConfig): DataSourceConfig[] {
  return (config.data_sources ?? (config.data_source ? [config.data_source] : [])).map(withHarborSandbox);
}
