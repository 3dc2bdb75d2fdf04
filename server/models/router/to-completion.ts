import { randomUUID } from "node:crypto";
import { deepCopy } from "@/core/json";
import type { ChatCompletion } from "@/core/model";
import type { ModelReply } from "./models";

const ID_START = randomUUID().slice(0, 24);
let made = 0;

export function toCompletion(model: string, { message, usage, logprobs, finishReason }: ModelReply): ChatCompletion {
  const finish_reason = finishReason === "context_length" ? "length" : finishReason;
  return {
    id: `chatcmpl-${ID_START}${made++}`,
    object: "chat.completion",
    created: Math.floor(Date.now() / 1000),
    model,
    choices: [{ index: 0, message: deepCopy(message), finish_reason, ...(logprobs !== undefined && { logprobs }) }],
    usage: {
      prompt_tokens: usage.inputTokens,
      completion_tokens: usage.outputTokens,
      total_tokens: usage.inputTokens + usage.outputTokens,
    },
  };
}

/** Several samples of one request, as the answer to a request with `n`. */
export function joinChoices(completions: ChatCompletion[]): ChatCompletion {
  return completions.reduce((joined, { choices: [choice], usage }, index) => {
    joined.choices.push({ ...choice, index });
    for (const key of ["prompt_tokens", "completion_tokens", "total_tokens"] as const) joined.usage[key] += usage[key];
    return joined;
  });
}
