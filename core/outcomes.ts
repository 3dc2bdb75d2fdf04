import { z } from "zod";
import type { JsonObject } from "./json";
import { jsonObjectSchema, openObject } from "./parse-input";

export const RUN_STATUSES = ["queued", "running", "paused", "finished", "cancelled"] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export const isLive = ({ status }: { status: RunStatus }): boolean => status === "queued" || status === "running";

export const TRAJECTORY_STATUSES = [
  "pending",
  "running",
  "scored",
  "unscored",
  "failed",
  "cancelled",
  "waiting",
] as const;
export type TrajectoryStatus = (typeof TRAJECTORY_STATUSES)[number];

export const STOP_REASONS = [
  "completed",
  "max_turns",
  "max_steps",
  "response_budget",
  "context_length",
  "timeout",
  "stopped",
  "filtered",
] as const;
export type StopReason = (typeof STOP_REASONS)[number];

export const rewardSchema = openObject({
  score: z.number().nullable(),
  correct: z.boolean(),
  valid: z.boolean().describe("False when the reward gave no verdict; `score` is then null."),
  reason: z.string().default(""),
  details: jsonObjectSchema
    .default({})
    .describe("By convention: `extracted`, `expected`, and `parts`, which maps a part's name to its score."),
}).meta({ id: "Reward", description: "A scorer's verdict." });
export type Reward = z.output<typeof rewardSchema>;

/** The causes of a trajectory that no reward was asked about. Nothing went wrong with it. */
export const NOT_ASKED = {
  trace: "A trace has no reward.",
  served: "A served conversation has no reward.",
  score: "It has not been scored by",
};
export const wasNotAsked = (cause: string): boolean => Object.values(NOT_ASKED).some((each) => cause.startsWith(each));

export function noVerdict(reason: string, details: JsonObject = {}): Reward {
  return { score: null, correct: false, valid: false, reason, details };
}
