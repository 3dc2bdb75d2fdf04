import { isDeepStrictEqual } from "node:util";
import { type AnySignal, LightSignal, withSignal } from "../base/light-signal";
import { startDeadline } from "../base/attempt-clock";
import type { TrajectoryContext } from "../base/context";
import { messageOf, PauseError } from "../../core/errors";
import type { TrajectoryEvent } from "../../core/events";
import { deepCopy, type JsonObject } from "../../core/json";
import { type ChatMessage, splitReasoning } from "../../core/messages";
import { noVerdict, type Reward } from "../../core/outcomes";
import type { Scores } from "../../core/scores";
import { inputOf, type Label } from "../../core/task";
import { templatePaths } from "../../core/template";
import { type ParsedReward, parseReward } from "./parse-reward";
import { type RewardContext, rewardRegistry } from "./base/reward-registry";

export interface Scoring extends Pick<RewardContext, "labelJson" | "environmentCheck"> {
  messages: ChatMessage[];
  answer: string;
  label: Label;
  hidden: JsonObject;
  /** What an agent passed to `rewardFn`, laid over the reward's context (it may name another sandboxId). */
  extra?: Record<string, unknown>;
  /** Of a recorded trajectory. By default, the context's log. */
  events?: readonly TrajectoryEvent[];
  context: TrajectoryContext;
  /** The context's own, for a caller that has it in a cheaper form. */
  signal?: AnySignal;
}

export interface Scorer extends Pick<ParsedReward, "labelFault"> {
  /** The dataset's own label. */
  needsLabel: boolean;
  /** The columns that it, or a part of it, takes a label from. */
  labelKeys: string[];
  needsSandbox: boolean;
  needsOfTask: ParsedReward["needs"]["task"];
  loadCode: ParsedReward["needs"]["loadCode"];
  /** Also true of a plugin that does not declare its needs. */
  mayUseSandbox: boolean;
  /** The paths under `metadata.` that its templates read, for the launch to check against the dataset. */
  metadataKeys: string[];
  /** Throws only a PauseError. Any other fault, a time-out or NaN gives a reward that is not valid. */
  score(scoring: Scoring): Promise<Reward>;
}

function rewardContext(scoring: Scoring, stop: LightSignal): RewardContext<unknown> {
  const { answer, hidden, extra = {}, events, context, labelJson, environmentCheck } = scoring;
  const metadata = { ...context.task.metadata, ...hidden };
  // Agents spread the metadata into `extra`, so a column named "answer" or "state" must not replace the real one.
  const { sandboxClient = context.sandboxClient, sandboxId = context.sandboxId } = extra as Partial<RewardContext>;
  // Nor may the visible part of a column replace the whole, hidden keys included.
  const added = Object.entries(extra).filter(([key, value]) => !isDeepStrictEqual(value, context.task.metadata[key]));
  const made = Object.assign(Object.fromEntries([...Object.entries(metadata), ...added]), {
    answer: splitReasoning(answer).text,
    options: {},
    metadata,
    state: context.state,
    sandboxClient,
    sandboxId,
    harborSession: context.harborSession,
    modelClient: {
      complete: (request, options) =>
        context.model.complete(request, { signal: stop.real, ...options, purpose: "judge" }),
    },
    taskInput: inputOf(context.task),
    trajectoryEvents: events ?? context.log.events,
    taskPrompt: context.task.prompt,
    taskTools: context.task.tools ?? [],
    labelJson,
    environmentCheck,
    runEnvironment: context.run,
    attemptClock: context.clock,
  } satisfies Partial<RewardContext<unknown>>);
  return withSignal(made, () => stop.real);
}

/** Parses a `reward` block, or throws an InputError that begins with `place`. */
export function prepareReward(block: JsonObject & { name: string }, place: string): Scorer {
  const reward = parseReward(block, place);
  const { label, labelKeys, sandbox, templates, deadlineS } = reward.needs;
  const paths = templates.flatMap(templatePaths);

  async function score(scoring: Scoring): Promise<Reward> {
    const stop = new LightSignal();
    const outer = scoring.signal ?? scoring.context.signal;
    let giveUp: (reason: string) => void = () => {};
    const givenUp = new Promise<Reward>((resolve) => {
      giveUp = (reason) => {
        resolve(noVerdict(reason));
        stop.abort();
      };
    });
    const cancel = (): void => giveUp("The reward was cancelled.");
    const expire = (): void => giveUp(`The reward timed out after ${deadlineS} s. Raise its timeout_s.`);
    const cancelDeadline = startDeadline(deadlineS, expire, scoring.context.clock);
    outer.addEventListener("abort", cancel);
    try {
      const context = rewardContext(scoring, stop);
      // The messages may be the record's own.
      return await Promise.race([givenUp, reward.score(deepCopy(scoring.messages), scoring.label, context)]);
    } catch (error) {
      if (error instanceof PauseError) throw error;
      return noVerdict(`The reward "${block.name}" failed: ${messageOf(error)}`);
    } finally {
      cancelDeadline();
      outer.removeEventListener("abort", cancel);
    }
  }

  return {
    needsLabel: label !== false,
    labelKeys: [...new Set(labelKeys)],
    needsSandbox: sandbox,
    needsOfTask: reward.needs.task,
    loadCode: reward.needs.loadCode,
    mayUseSandbox: sandbox || rewardRegistry.get(block.name).needs === undefined,
    metadataKeys: [...new Set(paths.flatMap((path) => /^metadata\.(.+)/.exec(path)?.[1] ?? []))],
    labelFault: reward.labelFault,
    score,
  };
}

/** A data source's further scores, by name. */
export function prepareScores(
  blocks: Record<string, JsonObject & { name: string }> = {},
  place = "scores",
): Map<string, Scorer> {
  return new Map(Object.entries(blocks).map(([name, block]) => [name, prepareReward(block, `${place}.${name}`)]));
}

/** One after another, since they may share the sandbox. Whatever goes wrong costs only that name its verdict. */
export async function scoreEach(scorers: ReadonlyMap<string, Scorer>, scoring: Scoring): Promise<Scores> {
  const scores: Scores = {};
  for (const [name, scorer] of scorers) {
    (scoring.signal ?? scoring.context.signal).throwIfAborted();
    scores[name] = await scorer.score(scoring).catch((error: unknown) => noVerdict(messageOf(error)));
  }
  return scores;
}
