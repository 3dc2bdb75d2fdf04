import { stableJson } from "@/core/json";
import { groupedBy } from "@/core/lists";
import { type ChatMessage, type Role, textOf } from "@/core/messages";
import type { TrajectoryEvent } from "@/core/events";
import type { Store } from "@/server/store/store";
import { readTrajectory } from "@/server/store/trajectory-records";

/** The `seq` of each side's first step that the other lacks. Null for a side that has none, as when it ends sooner. */
export interface Parting {
  a: number | null;
  b: number | null;
  /** "a tool result in solve" */
  where: string;
}

export interface Divergence {
  /** Null when the two are the same throughout. */
  first: Parting | null;
  /** Where the model first wrote something else. An edited prompt parts two trajectories before that. */
  reply: Parting | null;
}

interface Step {
  seq: number;
  node: string | undefined;
  what: string;
  isReply: boolean;
  content: string;
}

const MESSAGE_NAMES: Record<Role, string> = {
  system: "the system prompt",
  developer: "the system prompt",
  user: "a user message",
  assistant: "a reply",
  tool: "a tool result",
};

function normalArguments(json: string): string {
  try {
    // Parsing would round a long number, and hide a difference in its last digits.
    return /\d{16}/.test(json) ? json : stableJson(JSON.parse(json));
  } catch {
    return json;
  }
}

/** Without the ids of tool calls, which differ in every reply. */
function contentOf(message: ChatMessage): string {
  const calls = message.tool_calls?.map(({ function: called }) => [called.name, normalArguments(called.arguments)]);
  const media = Array.isArray(message.content) ? message.content.filter((part) => part.text === undefined) : [];
  return stableJson([message.role, textOf(message), calls ?? [], media]);
}

function stepsOf(events: readonly TrajectoryEvent[]): Step[] {
  const aside = new Set(
    events.flatMap((each) => (each.type === "segment" && each.purpose !== "agent" ? each.segment : [])),
  );
  return events.flatMap((event): Step | [] => {
    const step = { seq: event.seq, node: event.node, isReply: false };
    if (event.type === "node_enter") return { ...step, what: "the path taken", content: event.component };
    if (event.type === "tool_call" && event.call_id === undefined)
      return { ...step, what: "a tool call", content: stableJson([event.name, event.arguments, event.result]) };
    if (event.type !== "message" || event.rewritten || aside.has(event.segment)) return [];
    const { role, tool_calls } = event.message;
    const what = tool_calls?.length ? "a tool call" : MESSAGE_NAMES[role];
    return { ...step, what, isReply: role === "assistant", content: contentOf(event.message) };
  });
}

/** Node by node, since parallel branches are logged in whatever order they happen to answer. */
function firstUnmatched(own: readonly Step[], other: readonly Step[], byNode: boolean): Step | undefined {
  const laneOf = (step: Step): string | undefined => (byNode ? step.node : undefined);
  const lanes = groupedBy(other.toReversed(), laneOf);
  return own.find((step) => lanes.get(laneOf(step))?.pop()?.content !== step.content);
}

function partingOf(a: readonly Step[], b: readonly Step[], byNode: boolean): Parting | null {
  const [ofA, ofB] = [firstUnmatched(a, b, byNode), firstUnmatched(b, a, byNode)];
  // Of the two, the earlier is the cause.
  const step = ofA && ofB && a.indexOf(ofA) < b.indexOf(ofB) ? ofA : (ofB ?? ofA);
  if (!step) return null;
  const where = step.node === undefined ? step.what : `${step.what}, in ${step.node}`;
  return { a: ofA?.seq ?? null, b: ofB?.seq ?? null, where };
}

export function firstDivergence(ofA: readonly TrajectoryEvent[], ofB: readonly TrajectoryEvent[]): Divergence {
  const [a, b] = [stepsOf(ofA), stepsOf(ofB)];
  const nodesOfA = new Set(a.map(({ node }) => node));
  const byNode = b.some(({ node }) => node !== undefined && nodesOfA.has(node));
  const replies = (steps: Step[]): Step[] => steps.filter(({ isReply }) => isReply);
  return { first: partingOf(a, b, byNode), reply: partingOf(replies(a), replies(b), byNode) };
}

export async function divergenceOf(store: Store, idOfA: string, idOfB: string): Promise<Divergence> {
  return firstDivergence((await readTrajectory(store, idOfA)).events, (await readTrajectory(store, idOfB)).events);
}
