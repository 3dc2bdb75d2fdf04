import { EventLog } from "@/core/event-log";
import { InputError, messageOf } from "@/core/errors";
import { inspectGraph, InvalidGraphError, needsSandbox } from "@/agents/graph/pipeline";
import type { JsonObject } from "@/core/json";
import type { ChatMessage } from "@/core/messages";
import type { StopReason } from "@/core/outcomes";
import type { SandboxConfig } from "@/core/sandbox-config";
import type { TrajectoryEvent } from "@/core/events";
import type { HostContext } from "../host/host-context";
import { readLimits } from "@/server/store/limits";
import { describeModel, type ModelDescription } from "@/server/models/router/describe-model";
import type { ModelConfig, Sampling } from "@/core/model-config";
import type { UserConfig } from "@/core/user-config";
import { openRollout } from "../rollout/open-rollout";
import { rollout } from "../rollout/rollout";
import { redactJson } from "@/server/system/redact";
import { type ExecutionUpdate, updateOf } from "./execution-update";
import { USUAL_SANDBOX } from "@/agents/base/sandbox-advice";
import type { HumanConfig } from "@/core/human";
import { keepCheckpoint, type StoredWait, type WaitLease } from "@/server/store/waits";
import { type Resumption, WaitingError } from "../rollout/checkpoint";

export interface GraphTask {
  config: unknown;
  model: ModelConfig;
  prompt: ChatMessage[];
  metadata?: JsonObject;
  /** What the tools' state starts as. */
  state?: JsonObject;
  user?: UserConfig;
  human?: HumanConfig;
  resume?: Omit<Resumption, "keep">;
  /** Of a conversation whose checkpoint is in the store. */
  lease?: WaitLease;
  sampling?: Sampling;
  /** By default a local one, if a tool or a node of the graph needs one. */
  sandbox?: SandboxConfig;
  /** Whether to send progress, tokens included. */
  streams: boolean;
}

export interface TryOutcome {
  model: ModelDescription;
  events: TrajectoryEvent[];
  durationMs: number;
  ending: { answer: string; stopReason: StopReason } | { failure: string } | { wait: StoredWait };
}

/** Runs a graph on one task. Bad input throws; a break once it has started is an outcome, with the record so far. */
export async function runGraph(task: GraphTask, host: HostContext<ExecutionUpdate>): Promise<TryOutcome> {
  const inspection = inspectGraph(task.config, await readLimits(host.store));
  const { report } = inspection;
  if (!report.valid) throw new InvalidGraphError(report.errors, "config");
  const { prompt, metadata = {}, state, sampling, user, human, lease, streams } = task;
  const keep = lease && ((text: string): Promise<void> => keepCheckpoint(host.store, lease, text));
  const resume = task.resume && { ...task.resume, keep };
  const model = await describeModel(host.store, host.run, task.model);
  const sandbox = task.sandbox ?? { type: needsSandbox(inspection) ? USUAL_SANDBOX : "none" };
  const agent = { graph: task.config as JsonObject };
  const spec = await openRollout(
    host,
    { model: task.model, sampling, agent, sandbox, user, human },
    Object.keys(metadata),
  );

  const emit = (update: ExecutionUpdate | undefined): void => update && host.emit(redactJson(update));
  const log = new EventLog(streams ? (event) => emit(updateOf(event)) : undefined);
  const onToken = streams ? (text: string, node?: string): void => emit({ type: "token", node, text }) : undefined;
  const ending = await rollout(
    spec,
    { prompt, metadata },
    { log, onToken, state, signal: host.signal, mayWait: true, resume },
  ).then(
    ({ answer, stopReason }) => ({ answer, stopReason: stopReason ?? "completed" }),
    (error: unknown) => {
      if (error instanceof WaitingError) return { wait: error.wait };
      if (error instanceof InputError && log.events.length === 0) throw error;
      return { failure: messageOf(error) };
    },
  );
  return redactJson({ model, events: log.events, ending, durationMs: Math.round(log.elapsedMs()) });
}
