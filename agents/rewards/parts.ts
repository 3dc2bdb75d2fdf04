import { z } from "zod";
import { messageOf, PauseError } from "../../core/errors";
import type { JsonObject } from "../../core/json";
import type { ChatMessage } from "../../core/messages";
import { noVerdict, type Reward } from "../../core/outcomes";
import type { Label } from "../../core/task";
import type { RewardContext, RewardNeeds } from "./base/reward-registry";
import { excerpt } from "./base/verdict";
import { weightedMean, weightSchema } from "./base/weighted-mean";
import type { ParsedReward } from "./parse-reward";

/** One of the rewards that `weighted` and `checks` are made of. */
export interface Part {
  title: string;
  weight: number;
  reward: ParsedReward;
}

export const partSchema = z
  .object({ name: z.string().min(1), weight: weightSchema, title: z.string().min(1).optional() })
  .catchall(z.json());

function withDistinctTitles(parts: readonly Part[]): Part[] {
  const titles = new Set<string>();
  return parts.map((part) => {
    let { title } = part;
    for (let count = 2; titles.has(title); count++) title = `${part.title} ${count}`;
    titles.add(title);
    return { ...part, title };
  });
}

/** A zod transform of blocks into parts. A block that `toPart` refuses is an issue at its place in the list. */
export function parsingEach<Block>(toPart: (block: Block) => Part) {
  return (blocks: Block[], context: z.RefinementCtx): Part[] =>
    blocks.flatMap((block, index) => {
      try {
        return [toPart(block)];
      } catch (error) {
        context.addIssue({ code: "custom", path: [index], message: messageOf(error) });
        return [];
      }
    });
}

/** The weighted mean of the parts. If one that counts has no verdict, neither has the whole. */
export async function scoreParts(
  parts: readonly Part[],
  messages: ChatMessage[],
  label: Label,
  context: RewardContext<{ pass_threshold: number }>,
): Promise<Reward> {
  const scored: (Reward & { title: string; weight: number })[] = [];
  // One after another, since they may share the sandbox.
  for (const { title, weight, reward } of withDistinctTitles(parts)) {
    const result = await reward.score(messages, label, { ...context }).catch((error: unknown) => {
      if (error instanceof PauseError) throw error;
      return noVerdict(`It failed: ${messageOf(error)}`);
    });
    scored.push({ title, weight, ...result });
  }
  const details = {
    extracted: excerpt(context.answer),
    parts: Object.fromEntries(scored.map(({ title, score }) => [title, score])),
    rewards: scored.map((part) => ({ ...part })),
  };
  const counted = scored.filter(({ weight }) => weight > 0);
  if (counted.length === 0) return noVerdict("No part has a weight above 0.", details);
  const undecided = counted.find(({ valid }) => !valid);
  if (undecided) return noVerdict(`${undecided.title} gave no verdict. ${undecided.reason}`, details);
  const score = weightedMean(counted.map((part) => ({ weight: part.weight, score: part.score ?? 0 })));
  const reason = scored
    .map((part) => `${part.title} (weight ${part.weight}): ${part.score ?? "no verdict"}. ${part.reason}`.trim())
    .join("\n");
  return { score, correct: score >= context.options.pass_threshold, valid: true, reason, details };
}

export async function labelFaultOf(
  parts: readonly Part[],
  label: Label,
  metadata: JsonObject,
): Promise<string | undefined> {
  const counted = parts.filter(({ weight }) => weight > 0);
  return (await Promise.all(counted.map(({ reward }) => reward.labelFault(label, metadata)))).find(Boolean);
}

export function needsOf(parts: readonly Part[]): Required<RewardNeeds> {
  const all = parts.map(({ reward }) => reward.needs);
  return {
    // Each part decides for itself whether an empty label is one.
    label: all.some(({ label }) => label) && "json",
    emptyLabel: all.some(({ emptyLabel }) => emptyLabel),
    labelKeys: all.flatMap(({ labelKeys }) => labelKeys),
    checkLabel: (label, metadata) => labelFaultOf(parts, label, metadata),
    sandbox: all.some(({ sandbox }) => sandbox),
    task: all.flatMap(({ task }) => task),
    templates: all.flatMap(({ templates }) => templates),
    deadlineS: all.reduce((sum, { deadlineS }) => sum + deadlineS, 0),
    loadCode: async (run) => (await Promise.all(all.map(({ loadCode }) => loadCode(run)))).flat(),
  };
}
