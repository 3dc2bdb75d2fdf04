import { PermanentError } from "@/core/errors";
import { asText, isRecord, withFields } from "@/core/json";
import type { ChatMessage } from "@/core/messages";
import type { ProviderReply } from "@/agents/providers/provider";
import type { ProviderUsage } from "@/core/price";
import { ProviderError } from "@/agents/providers/provider-error";
import { excerpt, refusalIn } from "./read-refusal";

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && Number(value) >= 0;
const countIn = (holder: unknown, key: string): number | undefined =>
  isRecord(holder) && isCount(holder[key]) ? holder[key] : undefined;

/** By hand like the rest of the reply, since a schema took longer than parsing all of its JSON. */
function readUsage(given: unknown, address: string): Pick<ProviderReply, "usage" | "cost"> {
  const [input, output] = [countIn(given, "prompt_tokens"), countIn(given, "completion_tokens")];
  // Some gateways fill the field with zeros.
  if (!isRecord(given) || !input || output === undefined) return {};
  // Gemini and xAI count thinking in the total alone.
  const unlisted = Math.max(0, (countIn(given, "total_tokens") ?? 0) - input - output);
  const usage: ProviderUsage = {
    inputTokens: input,
    outputTokens: output + unlisted,
    cachedInputTokens: countIn(given.prompt_tokens_details, "cached_tokens"),
    cacheWriteTokens: countIn(given.prompt_tokens_details, "cache_write_tokens"),
    reasoningTokens: countIn(given.completion_tokens_details, "reasoning_tokens") ?? unlisted,
  };
  // Only OpenRouter's `cost` is known to be in dollars.
  const { cost } = given;
  const isInDollars = typeof cost === "number" && cost >= 0 && address.startsWith("https://openrouter.ai/");
  return { usage, cost: isInDollars ? cost : undefined };
}

/** Finish reasons with which servers report that they broke off, not that the model ended. The last is Gemini's. */
const BROKEN_OFF = /^(error|abort|insufficient_system_resource|function_call_filter.*)$/;

export function readCompletion(body: unknown, address: string): ProviderReply {
  const choice: unknown = isRecord(body) && Array.isArray(body.choices) ? body.choices[0] : undefined;
  if (isRecord(choice) && choice.error) throw refusalIn(address, 200, choice);
  // Gemini adds its own reason after a colon.
  const said = isRecord(choice) ? asText(choice.finish_reason) : "";
  const finishReason = said.startsWith("content_filter") ? "content_filter" : said || undefined;
  if (BROKEN_OFF.test(said))
    throw new ProviderError(`${address} broke off its reply (finish reason "${excerpt(said)}").`);
  if (!isRecord(body) || !isRecord(choice) || !(isRecord(choice.message) || finishReason === "content_filter"))
    throw new ProviderError(`${address} answered with no message: ${excerpt(asText(body))}`);
  return {
    message: (choice.message ?? {}) as ChatMessage,
    finishReason,
    logprobs: choice.logprobs ?? undefined,
    ...readUsage(body.usage, address),
  };
}

/** Whatever a provider's function returned, as a reply. */
export function readProviderResult(result: unknown, address: string): ProviderReply {
  if (typeof result === "string") return { message: { role: "assistant", content: result } };
  if (isRecord(result) && "choices" in result) return readCompletion(result, address);
  if (!isRecord(result) || !isRecord(result.message)) {
    throw new PermanentError(`${address} must return text, { message }, or a Chat Completions response.`);
  }
  const reply = result as unknown as ProviderReply;
  const isCounted = isCount(reply.usage?.inputTokens) && isCount(reply.usage?.outputTokens);
  return withFields(reply, {
    usage: isCounted ? reply.usage : undefined,
    cost: Number.isFinite(reply.cost) ? reply.cost : undefined,
  });
}
