import { type AnySignal, LightSignal } from "@/agents/base/light-signal";
import { modelMapOf } from "@/agents/sandbox/command-agent/coding-agents";
import { agentRegistry, type AgentClass } from "@/agents/base/agent-registry";
import {
  type AgentInput,
  type AgentOutcome,
  type AgentResult,
  BaseAgent,
  type RewardFn,
} from "@/agents/base/base-agent";
import type { Budgets, TrajectoryContext } from "@/agents/base/context";
import { LimitError, PauseError, PermanentError } from "@/core/errors";
import type { ModelClient } from "@/core/model";
import type { StopReason } from "@/core/outcomes";
import type { RouterAttempt } from "@/server/models/router/router";
import { agentOptions } from "./resolve-agent";
import { DEFAULT_TIMEOUT_S } from "@/core/run-config";
import type { ResolvedAgent } from "@/core/run-record";
import { failIfAbandoned } from "./never-settles";
import type { OpenAttempt } from "./open-attempt";
import { outcomeIn } from "./read-outcome";
import { WaitingError } from "./checkpoint";
import type { HumanLoop } from "./human-loop";

// One reason for every attempt, since making a DOMException costs more than the rest of an abort.
const ENDED = new Error("The attempt has ended.");

/** An agent as every trajectory of a data source uses it. */
export interface ReadyAgent {
  agentClass: AgentClass<unknown>;
  options: object;
  budgets: Budgets;
  /** The config's own, which comes before a task's. */
  timeoutS: number | undefined;
  readsHiddenKeys?: boolean;
  modelMap?: RouterAttempt["modelMap"];
}

export function readyAgent(agent: ResolvedAgent, maxResponseLen?: number): ReadyAgent {
  return {
    agentClass: agentRegistry.get(agent.name).agentClass,
    readsHiddenKeys: agentRegistry.get(agent.name).readsHiddenKeys,
    options: agentOptions(agent),
    budgets: {
      maxTurns: agent.max_turns,
      contextLength: agent.context_length || undefined,
      maxResponseLen: maxResponseLen || undefined,
    },
    modelMap: modelMapOf(agent),
    timeoutS: agent.timeout_s,
  };
}

export interface AgentTurn extends Pick<TrajectoryContext, "tools" | "user" | "replayedResult"> {
  input: AgentInput;
  rewardFn: RewardFn;
  signal: AnySignal;
  taskTimeoutS?: number;
  human: HumanLoop;
}

export interface AgentEnd {
  /** Whatever the agent returned; nothing if a limit ended it. */
  returned: unknown;
  outcome: AgentOutcome;
  stopReason: StopReason;
  /** The sandbox that the agent worked in, which may be one that it made. */
  sandboxId: string | undefined;
}

function untilAborted(model: ModelClient, signal: AnySignal): ModelClient {
  return {
    complete: (request, options) =>
      signal.aborted ? Promise.reject(signal.reason as Error) : model.complete(request, options),
    record: (messages, options) => signal.aborted || model.record(messages, options),
    countTokens: (messages, tools) => model.countTokens(messages, tools),
  };
}

/** Waits for the agent without holding its promise, which lets `failIfAbandoned` see that nothing else does. */
function watch(
  promise: Promise<AgentResult>,
  resolve: (result: AgentResult) => void,
  reject: (error: unknown) => void,
): () => void {
  promise.then(resolve, reject);
  return failIfAbandoned(promise, reject);
}

/** Throws when the time that ran out was not the agent's to lose, so that no score is given for it. */
function checkTimeWasOwn(model: RouterAttempt, { answer }: AgentOutcome): void {
  const { clock, hasReplied, unansweredMs } = model;
  if (clock.wasSuspended) throw new Error("Time ran out after the process was suspended, as when a computer sleeps.");
  // Replies that come at a steady pace, however slow, leave the last request at most half of the time.
  if (unansweredMs !== undefined && (!hasReplied || unansweredMs > clock.now() / 2)) {
    throw new Error(
      `Time ran out while the model had given no reply for ${Number((unansweredMs / 1000).toFixed(1))} s. Check its server. If it is only slow, raise the agent's timeout_s or the graph's max_time_s.`,
    );
  }
  if (!hasReplied && !answer)
    throw new PermanentError(
      "Time ran out before the agent had asked the model or given an answer (timeout_s, or a graph's max_time_s).",
    );
}

/** Runs one instance of an agent to its end or its limit. Throws when the attempt broke. */
export async function driveAgent(
  ready: ReadyAgent,
  { model, lease, task, contextWith }: OpenAttempt,
  turn: AgentTurn,
): Promise<AgentEnd> {
  const { input, rewardFn, tools, user, human, replayedResult } = turn;
  const timeoutS = ready.timeoutS ?? turn.taskTimeoutS ?? DEFAULT_TIMEOUT_S;
  const own = new LightSignal();
  model.modelMap = ready.modelMap ?? {};
  const context = contextWith(
    {
      task: { prompt: input.prompt, metadata: input.metadata, tools: task.tools },
      tools,
      model: untilAborted(model, own),
      user,
      human,
      replayedResult,
    },
    own,
  );
  const agent = new ready.agentClass({
    routerUrl: context.routerUrl,
    rewardFn,
    sandboxClient: context.sandboxClient,
    sandboxId: context.sandboxId,
    maxResponseLenPerTrajectory: ready.budgets.maxResponseLen,
    options: ready.options,
    context,
  });
  // A subclass's constructor may hand on only the fields that it knows, and `callLlm` needs this one.
  if (agent instanceof BaseAgent && agent.context === undefined) Object.assign(agent, { context });

  const cleanUps: (() => void)[] = [];
  let returned: unknown;
  let limit: StopReason | undefined;
  try {
    returned = await new Promise<AgentResult>((resolve, reject) => {
      const expire = (): void => reject(new LimitError("timeout", `The agent ran for ${timeoutS} s (timeout_s).`));
      const abandon = (): void => reject(turn.signal.reason as Error);
      turn.signal.addEventListener("abort", abandon);
      human.interrupt = reject;
      cleanUps.push(model.clock.after(timeoutS - model.clock.spentBeforeS, expire), () =>
        turn.signal.removeEventListener("abort", abandon),
      );
      cleanUps.push(watch(Promise.resolve(agent.runTrajectory(input)), resolve, reject));
    });
  } catch (error) {
    if (error instanceof WaitingError) throw model.failure ?? error;
    // An outside client reports the Router's refusal as an error of its own.
    limit = error instanceof LimitError ? error.stopReason : model.stopReason;
    if (limit === undefined || error instanceof PauseError) throw model.failure ?? error;
  } finally {
    for (const cleanUp of cleanUps) cleanUp();
    own.abort(limit === "timeout" ? new LimitError(limit, "The agent's time is up.") : ENDED);
  }
  turn.signal.throwIfAborted();
  // An agent that swallowed the provider's failure has not been measured.
  if (model.failure) throw model.failure;

  const outcome = outcomeIn(returned);
  const named = "sandboxId" in agent && agent.sandboxId !== lease.id ? agent.sandboxId : undefined;
  const sandboxId = typeof named === "string" ? named : lease.workplace();
  const stopReason = model.stopReason ?? limit ?? outcome.stopReason ?? "completed";
  if (stopReason === "timeout") checkTimeWasOwn(model, outcome);
  return { returned, outcome, sandboxId, stopReason };
}
