import type { ChatMessage } from "@/core/messages";
import type { EventBody, TrajectoryEvent } from "@/core/events";
import { withShortPrompts } from "@/core/token-records";
import type { TrajectoryLine } from "@/core/trajectory-line";
import type { Conversation } from "../exports/conversations";

export interface ImportedTurn {
  message: ChatMessage;
  /** Set on a model's reply, with whatever the file says of the call. */
  call?: Partial<
    Pick<EventBody<"model_call">, "model" | "input_tokens" | "output_tokens" | "cost" | "tokens" | "estimated">
  >;
  copied?: boolean;
}

export type ImportedConversation = Partial<Omit<Conversation, "turns">> & { turns: ImportedTurn[] };

export type UsageTotals = Partial<Omit<TrajectoryLine["usage"], "estimated">>;

const CHARS_PER_TOKEN = 4;

function estimatedTokens({ content, tool_calls: calls, reasoning_content: reasoning }: ChatMessage): number {
  const texts = Array.isArray(content) ? content.map((part) => part.text) : [content];
  const chars = [
    ...texts,
    reasoning,
    ...(calls ?? []).map((call) => call.function.name + call.function.arguments),
  ].join("").length;
  return Math.ceil(chars / CHARS_PER_TOKEN);
}

/** Shares a total among calls by their estimates, so that the sum is exact. */
function share(
  calls: readonly EventBody<"model_call">[],
  field: "input_tokens" | "output_tokens",
  total: number | undefined,
): void {
  if (total === undefined) return;
  let [left, weight] = [total, calls.reduce((sum, call) => sum + call[field] + 1, 0)];
  for (const call of calls) {
    const own = call[field] + 1;
    call[field] = Math.round((left * own) / weight);
    [left, weight] = [left - call[field], weight - own];
  }
}

/** Makes the calls add up to the totals that the file gives. */
function matchTotals(
  events: EventBody[],
  freeSegment: number,
  { input_tokens: input, output_tokens: output, cost }: UsageTotals,
): void {
  const calls = events.filter((event) => event.type === "model_call");
  if (typeof cost === "number" && calls.some((call) => call.cost === null))
    for (const call of calls) call.cost = cost / calls.length;
  if (calls.some((call) => call.estimated)) {
    share(calls, "input_tokens", input);
    share(calls, "output_tokens", output);
  }
  const beyond = (field: "input_tokens" | "output_tokens" | "cost", total: number): number =>
    Math.max(
      0,
      calls.reduce((left, call) => left - (call[field] ?? 0), total),
    );
  const unshown = {
    input_tokens: beyond("input_tokens", input ?? 0),
    output_tokens: beyond("output_tokens", output ?? 0),
  };
  if (unshown.input_tokens + unshown.output_tokens === 0) return;
  // Summaries and the like are counted in a file's totals, though it has no step for them.
  const [segment, first] = [freeSegment, events.length];
  const call = {
    segment,
    length: 0,
    parameters_seq: first + 1,
    reply_seq: first + 2,
    model: "",
    finish_reason: "stop",
    latency_ms: 0,
  };
  events.push(
    { type: "segment", segment, reason: "start", purpose: "summary" },
    { type: "parameters", parameters: {} },
    {
      type: "message",
      segment,
      message: { role: "assistant", content: "(Model calls that the imported file counts but does not show.)" },
    },
    {
      type: "model_call",
      purpose: "summary",
      ...call,
      ...unshown,
      cost: typeof cost === "number" ? beyond("cost", cost) : null,
    },
  );
}

/** The log that a run here would have left. Token counts that the file lacks are estimated, and marked so. */
export function conversationEvents(
  conversations: readonly ImportedConversation[],
  totals: UsageTotals = {},
): EventBody[] {
  const events: EventBody[] = [];
  const add = (event: EventBody): number => events.push(event) - 1;
  for (const [segment, { turns, reason = "start", node, tools }] of conversations.entries()) {
    add({ type: "segment", segment, reason, purpose: "agent", node });
    const parameters_seq = add({ type: "parameters", parameters: {}, tools, node });
    let context = 0;
    for (const [length, { message, call, copied }] of turns.entries()) {
      const reply_seq = add({ type: "message", segment, message, node, rewritten: copied || undefined });
      const size = estimatedTokens(message);
      if (call) {
        const { model = "", input_tokens = context, output_tokens = size, cost = null, tokens } = call;
        const estimated =
          call.estimated || call.input_tokens === undefined || call.output_tokens === undefined || undefined;
        const finish_reason = message.tool_calls ? "tool_calls" : "stop";
        const place = { segment, length, parameters_seq, reply_seq, node };
        add({
          type: "model_call",
          purpose: "agent",
          ...place,
          model,
          finish_reason,
          input_tokens,
          output_tokens,
          latency_ms: 0,
          cost,
          estimated,
          tokens,
        });
      }
      context += size;
    }
  }
  matchTotals(events, conversations.length, totals);
  return events;
}

/** Every assistant message after the prompt is a model's reply. */
export function turnsOf(messages: readonly ChatMessage[], promptLength: number, model?: string): ImportedTurn[] {
  return messages.map((message, at) => ({
    message,
    call: at >= promptLength && message.role === "assistant" && message.weight !== 0 ? { model } : undefined,
  }));
}

export function numbered(events: readonly EventBody[]): TrajectoryEvent[] {
  return withShortPrompts(events.map((event, seq) => ({ ...event, seq, at: 0 })));
}
