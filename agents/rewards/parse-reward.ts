import { z } from "zod";
import { InputError, messageOf } from "../../core/errors";
import { asText, type JsonObject, valueAt } from "../../core/json";
import type { ChatMessage } from "../../core/messages";
import { noVerdict, type Reward } from "../../core/outcomes";
import { parseInput } from "../../core/parse-input";
import type { Label } from "../../core/task";
import { templatePaths } from "../../core/template";
import { lastMatch } from "../replies/pattern";
import { type RewardContext, type RewardNeeds, rewardRegistry } from "./base/reward-registry";
import { TEMPLATE_ROOTS } from "./base/reward-template";
import { answerPattern, seconds } from "./base/text-options";
import { toReward } from "./to-reward";
import { excerpt, labelTexts, verdict } from "./base/verdict";

const DEFAULT_DEADLINE_S = 120;

/** What every reward takes, whether or not its own schema says so. */
const commonSchema = z.object({
  answer_pattern: answerPattern,
  timeout_s: seconds.optional(),
  label_key: z.string().min(1).optional(),
});

export interface ParsedReward {
  needs: Required<Omit<RewardNeeds, "checkLabel">>;
  /** Why it could not score a task with this label, whatever the answer. An empty label is reported elsewhere. */
  labelFault(label: Label, metadata: JsonObject): Promise<string | undefined>;
  /** It changes `context`, so a reward that is made of others gives each a copy. */
  score(messages: ChatMessage[], label: Label, context: RewardContext<unknown>): Promise<Reward>;
}

function ownOptions(schema: z.ZodType, block: Record<string, unknown>): Record<string, unknown> {
  if (!(schema instanceof z.ZodObject) || !(schema.def.catchall instanceof z.ZodNever)) return block;
  return Object.fromEntries(
    Object.entries(block).filter(([key]) => !Object.hasOwn(commonSchema.shape, key) || key in schema.shape),
  );
}

/** A `reward` block, checked against its reward's schema. */
export function parseReward({ name, ...block }: JsonObject & { name: string }, place: string): ParsedReward {
  try {
    rewardRegistry.get(name);
  } catch (error) {
    throw new InputError(`${place}: ${messageOf(error)}`);
  }
  const entry = rewardRegistry.get(name);
  const common = parseInput(commonSchema, block, place);
  const options = parseInput(entry.options, ownOptions(entry.options, block), place);
  const asked = (typeof entry.needs === "function" ? entry.needs(options) : entry.needs) ?? {};
  const templates = asked.templates ?? [];
  const roots = templates.flatMap(templatePaths).map((path) => path.split(".")[0] ?? "");
  const unknown = roots.find((root) => !TEMPLATE_ROOTS.includes(root));
  if (unknown !== undefined) {
    throw new InputError(
      `${place}: a template reads {{${unknown}}}. It can read {{input}}, {{answer}}, {{label}}, {{state.key}} and a column, as in {{metadata.${unknown}}}.`,
    );
  }
  const readsLabel = asked.label ?? roots.includes("label");
  const { label_key: labelKey } = common;
  const needs = {
    label: labelKey === undefined && readsLabel,
    emptyLabel: asked.emptyLabel ?? false,
    labelKeys: [labelKey ?? [], asked.labelKeys ?? []].flat(),
    sandbox: asked.sandbox ?? false,
    task: asked.task ?? [],
    templates,
    deadlineS: asked.deadlineS ?? common.timeout_s ?? DEFAULT_DEADLINE_S,
    loadCode: asked.loadCode ?? (() => Promise.resolve([])),
  };

  const labelIn = (given: Label, metadata: JsonObject): Label =>
    labelKey === undefined ? given : ((valueAt(metadata, labelKey.split(".")) ?? null) as Label);

  async function labelFault(given: Label, metadata: JsonObject): Promise<string | undefined> {
    const [label, { checkLabel }] = [labelIn(given, metadata), asked];
    if (typeof checkLabel === "function") return checkLabel(label, metadata);
    if (!checkLabel || labelTexts(label).length === 0) return undefined;
    const context = { ...metadata, answer: "", options, metadata } as RewardContext<unknown>;
    const { valid, reason } = toReward(await entry.score([], label, context));
    return valid ? undefined : `${reason} It is ${excerpt(JSON.stringify(label), 60)}.`;
  }

  async function score(messages: ChatMessage[], given: Label, context: RewardContext<unknown>): Promise<Reward> {
    const label = labelIn(given, context.metadata);
    if (readsLabel && !needs.emptyLabel && labelTexts(readsLabel === "json" ? asText(label) : label).length === 0)
      return noVerdict(`This row's ${labelKey === undefined ? "label" : `"${labelKey}"`} is empty.`);
    const pattern = common.answer_pattern;
    // A reply often ends in a line break, before which JavaScript's $ does not match.
    const answer = pattern
      ? (lastMatch(pattern, context.answer) ?? lastMatch(pattern, context.answer.trim()))
      : context.answer;
    if (answer === undefined) {
      const details = { extracted: null, expected: excerpt(asText(label)) };
      return verdict(0, `Nothing in the answer matches the answer_pattern ${common.answer_pattern}`, details);
    }
    const labelJson = labelKey === undefined ? context.labelJson : undefined;
    return toReward(await entry.score(messages, label, Object.assign(context, { answer, options, labelJson })));
  }
  return { needs, labelFault, score };
}
