import { createHash } from "node:crypto";
import type { JsonObject } from "@/core/json";
import { inputOf } from "@/core/task";
import { identityCounter } from "@/server/datasets/task-identity";
import { newId } from "@/server/system/ids";
import { NOT_ASKED } from "@/core/outcomes";
import { trajectoryId, type TrajectoryResult } from "@/core/run-record";
import { addConversation } from "@/server/store/served-conversations";
import { openRun } from "@/server/store/open-runs";
import type { Store } from "@/server/store/store";
import type { SavedAgent } from "@/server/library/resolve-saved-agent";
import type { TryOutcome, GraphTask } from "../try-it/run-graph";
import type { Origin } from "@/core/origin";

/** What a conversation was started with. One that waits is stored with it, so that it goes on as the same version. */
export interface ServedSetup {
  origin: Origin;
  task: GraphTask;
}

export function resultOf({ ending, events, durationMs }: Omit<TryOutcome, "model">): TrajectoryResult {
  const shared = { events, durationMs, reward: null };
  if ("failure" in ending) return { ...shared, status: "failed", stopReason: null, answer: "", cause: ending.failure };
  // Only its log is read, until it has ended.
  if ("wait" in ending) return { ...shared, status: "unscored", stopReason: null, answer: "", cause: null };
  return { ...shared, ...ending, status: "unscored", cause: NOT_ASKED.served };
}

/** Trajectories are numbered, so this adds what only the conversation's own caller is told. */
export function replyIdOf(id: string, { identity }: { identity: string }): string {
  return `${id}_${createHash("sha256").update(identity).digest("hex").slice(0, 32)}`;
}

/** Stores a served conversation for review. */
export async function keepConversation(
  store: Store,
  { agent, label, graph, hash }: SavedAgent,
  setup: ServedSetup,
  outcome: TryOutcome,
): Promise<{ trajectory_id: string; reply_id: string }> {
  const { model, ending } = outcome;
  const asked = { prompt: setup.task.prompt, metadata: setup.task.metadata ?? {} };
  const { id: runId } = await openRun(store, {
    kind: "served",
    // One run holds the conversations of one version on one model, so that it can say what it ran.
    key: [agent.id, label, model.label].join("\n"),
    name: `${label}, served`,
    source: { name: "conversations", agent_label: label, graph: { config: graph as unknown as JsonObject, hash } },
    model_label: model.label,
    simulated: model.simulated,
  });
  // The same question may come again, and each time is a task of its own.
  const identity = `${identityCounter()(inputOf(asked))}-${newId(20)}`;
  const task = { ...asked, identity, label: null, hidden: {} };
  const wait = "wait" in ending ? { ...ending.wait, setup: JSON.stringify(setup) } : undefined;
  const id = trajectoryId(runId, await addConversation(store, runId, { task, result: resultOf(outcome) }, wait));
  return { trajectory_id: id, reply_id: replyIdOf(id, task) };
}
