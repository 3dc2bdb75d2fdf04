import { hasLoadedCode } from "@/agents/base/load-code";
import { asText, type JsonObject } from "@/core/json";
import { type ChatMessage, spokenText, type ToolDefinition } from "@/core/messages";
import type { CallPurpose } from "@/core/model";
import type { EventLog } from "@/core/event-log";
import type { EventBody } from "@/core/events";
import type { Parameters } from "../messages/apply-sampling";
import { type Past, planSegment, type Segment, type SegmentPlan, sharedLength } from "./plan-segment";
import { type Entry, fingerprint, sameMessage } from "./same-message";

/** A copy that shares nothing with the agent's own object, in the form that every reader expects. */
export function snapshot(message: ChatMessage): ChatMessage {
  const copy: ChatMessage = { role: message.role, content: null };
  for (const key of Object.keys(message)) {
    const value = message[key];
    if (value === undefined || value === null || typeof value === "function" || key === "__proto__") continue;
    copy[key] = typeof value === "object" ? JSON.parse(JSON.stringify(value)) : value;
  }
  if ("tool_calls" in copy && !copy.tool_calls?.length) delete copy.tool_calls;
  for (const call of copy.tool_calls ?? []) call.function.arguments = asText(call.function.arguments);
  return copy;
}

/** A run's requests mostly have the same parameters, so its logs share one copy of them. */
let latest: { json: string; body?: EventBody } | undefined;

function parametersEvent(json: string): EventBody {
  const { tools, ...parameters } = JSON.parse(json) as JsonObject;
  return { type: "parameters", tools: tools as ToolDefinition[] | undefined, parameters };
}

export interface Placed {
  segment: Segment;
  /** The messages that are new turns of the conversation. */
  fresh: ChatMessage[];
}

/** Writes an attempt's requests to its log as conversations, with each message stored once. */
export class Recorder {
  private readonly segments: Segment[] = [];
  /** Most attempts have one conversation, so messages are looked up by fingerprint only once a second opens. */
  private readonly stored = new Map<string, Entry[]>();
  private readonly unindexed: Entry[] = [];
  private readonly parameterSeqs = new Map<string, number>();
  private readonly summaries = new Map<string | undefined, string>();

  constructor(private readonly log: EventLog) {}

  /** The longest conversation that these messages go on from. */
  continued(messages: readonly ChatMessage[], accepts: (segment: Segment) => boolean): Segment | undefined {
    let best: Segment | undefined;
    for (const segment of this.segments) {
      const { length } = segment.entries;
      const [last, counterpart] = [segment.entries[length - 1], messages[length - 1]];
      if (!last || !counterpart || length <= (best?.entries.length ?? 0) || !accepts(segment)) continue;
      if (sameMessage(last, counterpart) && sharedLength(segment, messages) === length) best = segment;
    }
    return best;
  }

  /** Makes some segment hold exactly these messages. */
  place(messages: readonly ChatMessage[], node: string | undefined, purpose: CallPurpose): Placed {
    const isSibling = (segment: Segment): boolean => segment.node === node && segment.purpose === purpose;
    const segment = this.continued(messages, (each) => isSibling(each) && !each.isBusy);
    const summary = this.summaries.get(node);
    if (purpose === "agent") this.summaries.delete(node);
    if (segment) return this.extend(segment, messages);
    const plan =
      this.segments.length === 0
        ? undefined
        : this.plan(messages, purpose, { siblings: this.segments.filter(isSibling), summary });
    const opened: Segment = { id: this.segments.length, node, purpose, entries: [], isBusy: false };
    this.segments.push(opened);
    this.log.add({ type: "segment", segment: opened.id, reason: plan?.reason ?? "start", purpose, node });
    return this.extend(opened, messages, plan);
  }

  /** Records whatever of a conversation the log lacks. */
  placeTail(messages: readonly ChatMessage[], node: string | undefined, purpose: CallPurpose): Placed | undefined {
    const mayHold = (segment: Segment): boolean =>
      segment.purpose === purpose && (node === undefined || segment.node === node);
    if (this.segments.some((segment) => mayHold(segment) && sharedLength(segment, messages) === messages.length))
      return undefined;
    const segment = this.continued(messages, (each) => mayHold(each) && !each.isBusy);
    return segment ? this.extend(segment, messages) : this.place(messages, node, purpose);
  }

  /** Returns the reply's `seq`. The log keeps the message itself. */
  addReply(segment: Segment, message: ChatMessage): number {
    if (segment.purpose === "summary") this.summaries.set(segment.node, spokenText(message).trim());
    return this.store(segment, message, { isReply: true });
  }

  /** Returns the `seq` of the event that holds these parameters. */
  addParameters(all: Parameters): number {
    const given = JSON.stringify(all);
    if (latest?.json !== given) latest = { json: given };
    const { json } = latest;
    let seq = this.parameterSeqs.get(json);
    if (seq === undefined) {
      // A user's code can reach a log, and what it changed in one must not show in the others.
      seq = this.log.add(hasLoadedCode() ? parametersEvent(json) : (latest.body ??= parametersEvent(json)));
      this.parameterSeqs.set(json, seq);
    }
    return seq;
  }

  private extend(segment: Segment, messages: readonly ChatMessage[], plan?: SegmentPlan): Placed {
    const fresh: ChatMessage[] = [];
    let seqs: number[] = [];
    const flush = (): void => {
      if (seqs.length > 0) this.log.add({ type: "carry", segment: segment.id, seqs, node: segment.node });
      seqs = [];
    };
    const from = segment.entries.length;
    for (const [offset, sent] of messages.slice(from).entries()) {
      const carried = plan?.carried[from + offset];
      if (carried) {
        segment.entries.push(carried);
        seqs.push(carried.seq);
        continue;
      }
      flush();
      const [message, rewritten] = [snapshot(sent), plan?.isRewritten(from + offset)];
      this.store(segment, message, { rewritten });
      if (!rewritten) fresh.push(message);
    }
    flush();
    return { segment, fresh };
  }

  private store(segment: Segment, message: ChatMessage, { isReply = false, rewritten = false }): number {
    const { id, node, purpose, entries } = segment;
    const seq = this.log.add({ type: "message", segment: id, message, node, ...(rewritten && { rewritten }) });
    const entry = { seq, message, isReply, isAgents: purpose === "agent", after: entries.at(-1) };
    entries.push(entry);
    this.unindexed.push(entry);
    return seq;
  }

  private plan(messages: readonly ChatMessage[], purpose: CallPurpose, past: Omit<Past, "matches">): SegmentPlan {
    for (const entry of this.unindexed.splice(0)) {
      const key = fingerprint(entry.message);
      if (!this.stored.get(key)?.push(entry)) this.stored.set(key, [entry]);
    }
    const matches = (message: ChatMessage): Entry[] =>
      (this.stored.get(fingerprint(message)) ?? []).filter(
        (entry) => (entry.isAgents || purpose !== "agent") && sameMessage(entry, message),
      );
    return planSegment(messages, { matches, ...past });
  }
}
