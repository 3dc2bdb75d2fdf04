import { isDeepStrictEqual } from "node:util";
import { LightSignal } from "@/agents/base/light-signal";
import type { RewardFn } from "@/agents/base/base-agent";
import type { TrajectoryContext } from "@/agents/base/context";
import { withSystemText } from "@/agents/base/system-prompt";
import type { Environment } from "@/agents/environments/open-environment";
import { messageOf, PauseError, PermanentError } from "@/core/errors";
import { deepCopy, isRecord, type JsonObject } from "@/core/json";
import { answerIn, type ChatMessage, splitReasoning, textOf } from "@/core/messages";
import { noVerdict, type Reward, type StopReason } from "@/core/outcomes";
import { harborScores } from "@/agents/rewards/harbor";
import { scoreEach, type Scorer, type Scoring } from "@/agents/rewards/prepare-reward";
import { toReward } from "@/agents/rewards/to-reward";
import { rowTools, withTaskTools } from "@/agents/tools/task-tools";
import { inputOf, type Label, type Task, type VisibleTask } from "@/core/task";
import { lastReplyText, messagesOf } from "@/core/conversation";
import { EventLog } from "@/core/event-log";
import { scriptedUser } from "@/agents/user/scripted-user";
import { simulatedUser } from "@/agents/user/simulated-user";
import { newId } from "@/server/system/ids";
import { merged } from "@/server/datasets/row-keys";
import type { DataSourceConfig } from "@/core/run-config";
import type { TrajectoryResult } from "@/core/run-record";
import { driveAgent, type ReadyAgent } from "./drive-agent";
import { type AttemptPlan, withAttempt } from "./open-attempt";
import { isOwnWords } from "./own-words";
import { isOwnScore } from "./read-outcome";
import { RECORD_GAPS } from "./record-gaps";
import { seedState, STATE_NOTE } from "./tool-state";
import { joinSpans } from "../spans/join-spans";
import { HumanLoop, type HumanOptions } from "./human-loop";
import { standInFor } from "./stand-in";

/** What all the trajectories of a data source share. `open-rollout.ts` makes one. */
export interface RolloutSpec extends Pick<AttemptPlan, "run" | "router" | "sandboxes"> {
  agent: ReadyAgent;
  /** Without one, trajectories are unscored. */
  scorer?: Scorer;
  /** The further scores, by name. */
  scorers: ReadonlyMap<string, Scorer>;
  environment?: Environment;
  source: Pick<DataSourceConfig, "user" | "human" | "state_key" | "keep_workspace">;
}

/** What is particular to one attempt. `state` takes the place of the task's own tool state. */
export type RolloutOptions = Partial<Omit<AttemptPlan, keyof RolloutSpec | "task" | "budgets">> &
  HumanOptions &
  Pick<TrajectoryContext, "replayedResult"> & {
    /** `state` is what an earlier line of a chat left. */
    goesOn?: boolean;
  };

const NO_REWARD = "There is no reward outside a run.";

/** What the reward may read beside the visible metadata. A hidden key that is nested keeps its visible siblings. */
export function hiddenFor({ metadata, hidden }: Task): JsonObject {
  return Object.keys(hidden).length === 0 ? hidden : merged(metadata, hidden);
}

export function resultOf(
  log: EventLog,
  answer: string,
  reward: Reward,
  stopReason: StopReason | null,
): TrajectoryResult {
  log.add({ type: "reward", reward });
  return {
    status: reward.valid ? "scored" : "unscored",
    stopReason,
    answer,
    reward,
    cause: reward.valid ? null : reward.reason,
    durationMs: log.elapsedMs(),
    events: log.events.slice(),
  };
}

interface Asked extends Pick<Scoring, "messages" | "answer" | "extra"> {
  reward: Reward;
}

/** An agent may have several candidates scored. The one that it stands by is the one whose verdict it returned. */
function chosenAmong(asked: readonly Asked[], returned: unknown): Asked | undefined {
  const score = isRecord(returned) ? returned.score : returned;
  return (
    asked.find(({ reward }) => reward === returned) ??
    asked.findLast(({ reward }) => reward.score === score) ??
    asked.at(-1)
  );
}

/**
 * One attempt at a task, from a fresh agent and sandbox to a verdict. Throws when it broke.
 * Runs, forks, try-it, chat and serving all come through here.
 */
export async function rollout(
  spec: RolloutSpec,
  posed: VisibleTask & Partial<Task>,
  options: RolloutOptions = {},
): Promise<TrajectoryResult> {
  const { agent, scorer, scorers, source } = spec;
  const { log = new EventLog(), signal = new LightSignal(), trajectoryId = newId(), rollout: number = 0 } = options;
  // Rollouts share one task, and both the agent and the reward may change what they are handed.
  const task: Task = { row: 0, identity: "", label: null, hidden: {}, ...deepCopy(posed) };
  const { prompt, metadata } = task;
  const hidden = hiddenFor(task);
  const scoresUseSandbox = [...scorers.values()].some((each) => each.mayUseSandbox);
  const state = deepCopy(options.state) ?? seedState(task, source.state_key);
  const human = new HumanLoop(options, log, state);
  const replay = human.replayAfter(options.replay);
  const { run, router, sandboxes } = spec;
  const { onToken, restore, replayedResult } = options;

  return withAttempt(
    {
      run,
      router,
      sandboxes,
      onToken,
      restore,
      replay,
      log,
      signal,
      trajectoryId,
      state,
      rollout: number,
      budgets: agent.budgets,
      harbor: task.harbor,
      task: { prompt, metadata, tools: task.tools },
    },
    async (attempt) => {
      const context = attempt.contextWith({});
      const { lease } = attempt;
      let workspace: Uint8Array | undefined;
      const asked: Asked[] = [];
      const environment = await spec.environment?.open({
        task: { input: inputOf(task), label: task.label, metadata: { ...metadata, ...hidden } },
        context,
        goesOn: options.goesOn === true,
        defer: attempt.defer,
      });
      let environmentCheck: Reward | undefined;
      const input = deepCopy({
        prompt: withSystemText(environment?.instructions ?? "", prompt),
        label: task.label,
        ...(agent.readsHiddenKeys && { labelJson: task.label_json }),
        metadata: agent.readsHiddenKeys ? { ...metadata, ...hidden } : metadata,
      });
      const given = new Map(input.prompt.map((message) => [message, textOf(message)]));
      /** An agent that caught the Router's refusal may offer the error's text as its answer. */
      const isDoubtful = (answer: string): boolean => attempt.model.wasRefused && !isOwnWords(answer, log.events);

      let kept: Promise<void> | undefined;
      // Before the reward, whose hidden tests must be in neither the diff nor the snapshot.
      async function keepWorkspace(): Promise<void> {
        await lease.recordDiff();
        if (!source.keep_workspace || lease.id === undefined) return;
        try {
          workspace = await lease.client.snapshot(lease.id);
        } catch (error) {
          log.add({ type: "note", kind: "warning", title: `${RECORD_GAPS.workspace} ${messageOf(error)}` });
        }
      }

      async function score(
        messages: ChatMessage[],
        answer: string,
        label: Label,
        extra?: Record<string, unknown>,
      ): Promise<Reward> {
        if (!scorer) return noVerdict(NO_REWARD);
        await (kept ??= keepWorkspace());
        const labelJson = isDeepStrictEqual(label, task.label) ? task.label_json : undefined;
        return scorer.score({ messages, answer, label, labelJson, hidden, extra, context, signal, environmentCheck });
      }

      const rewardFn: RewardFn = async (offered, label = task.label, extra = {}) => {
        if (!Array.isArray(offered) || !offered.every(isRecord))
          throw new PermanentError("rewardFn takes a list of chat messages, then the label and the context.");
        // Example answers that came with the task are not the agent's.
        const said = answerIn(offered.filter((message) => given.get(message) !== textOf(message)));
        const [messages, answer] = isDoubtful(said)
          ? [messagesOf(log.events), lastReplyText(log.events)]
          : [offered, said];
        environmentCheck = await environment?.check({ answer, messages });
        const reward = await score(messages, answer, label, extra);
        // The agent may go on to change its list, or to delete the sandbox, before the further scores read them.
        asked.push({ messages: [...messages], answer, extra, reward });
        if (scoresUseSandbox) attempt.spared.add(extra.sandboxId ?? lease.id);
        return reward;
      };

      const tools = withTaskTools(rowTools(task, source.user !== undefined), environment ?? {});
      const user = task.user_turns
        ? scriptedUser(task.user_turns)
        : source.user && simulatedUser(source.user, context, hidden);
      const { approve = [] } = source.human ?? {};
      // Rows differ in their tools, but an environment's are always there.
      const unknown = approve.find((name) => !tools?.some((tool) => tool.definition.function.name === name));
      if (unknown !== undefined && !task.tools)
        throw new PermanentError(`human.approve: the task has no tool "${unknown}".`);
      human.open(attempt, standInFor(source.human ?? {}, { ...metadata, ...hidden }, user), approve);

      const { returned, outcome, stopReason, sandboxId } = await driveAgent(agent, attempt, {
        input,
        rewardFn,
        signal,
        tools,
        user,
        human,
        replayedResult,
        taskTimeoutS: task.harbor?.agent_timeout_s,
      }).finally(() => attempt.model.spans.length > 0 && joinSpans(log, attempt.model.spans));

      const stated = typeof outcome.answer === "string" ? splitReasoning(outcome.answer).text : undefined;
      const chosen = chosenAmong(asked, returned);
      const offered = stated ?? chosen?.answer;
      const isSetAside = offered !== undefined && isDoubtful(offered);
      const answer = offered === undefined || isSetAside ? lastReplyText(log.events) : offered;
      if (spec.run.redact(answer) !== answer) log.add({ type: "note", kind: "warning", title: RECORD_GAPS.answer });
      const messages = (): ChatMessage[] => (!isSetAside && outcome.messages) || messagesOf(log.events);
      environmentCheck = await environment?.check({ answer, messages: messages() });
      if (Object.keys(state).length > 0) log.add({ type: "note", ...STATE_NOTE, data: structuredClone(state) });
      if (!scorer) {
        await keepWorkspace();
        const unscored = { status: "unscored", reward: null, cause: NO_REWARD } as const;
        return { ...unscored, stopReason, answer, workspace, durationMs: log.elapsedMs(), events: log.events.slice() };
      }
      const own = isOwnScore(returned)
        ? toReward(returned)
        : returned === undefined && stopReason === "completed" && chosen?.reward;
      const reward = own || (await score(messages(), answer, task.label, { sandboxId }));
      await (kept ??= keepWorkspace());
      signal.throwIfAborted();
      if (attempt.model.failure instanceof PauseError) throw attempt.model.failure;
      const result = { workspace, ...resultOf(log, answer, reward, stopReason) };
      if (scorers.size === 0 && !lease.harbor) return result;

      // Only once the primary score is settled, and on what it read.
      const read = own && chosen && !isSetAside ? chosen : { messages: messages(), extra: { sandboxId } };
      const scores = await scoreEach(scorers, {
        ...read,
        answer,
        label: task.label,
        labelJson: task.label_json,
        hidden,
        context,
        signal,
        environmentCheck,
      });
      signal.throwIfAborted();
      return {
        ...result,
        scores: { ...harborScores(lease.harbor?.lastVerification), ...scores },
        events: log.events.slice(),
      };
    },
  );
}
