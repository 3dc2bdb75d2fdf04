import { END, START } from "@/core/graph-config";
import { toolNode } from "@/core/inferred-graph";
import { groupedBy } from "@/core/lists";
import { type Span, spanTree } from "@/core/span";
import { callOf, type Meaning, meaningOf, type TracedCall } from "./conventions";

export interface Item extends Meaning {
  span: Span;
  parent: Item | undefined;
  /** The visit to a node or an agent that it happened in. */
  owner?: Item;
  call?: TracedCall;
}

/** What a set of spans says of the agent that made them. */
export interface Outline {
  /** Every span, parents first. */
  items: Item[];
  /** To nodes and agents. These three lists are in the order begun. */
  visits: Item[];
  calls: (Item & { call: TracedCall })[];
  tools: Item[];
  edges: { from: string; to: string; at: number }[];
}

/** JavaScript's SDK gives a span's start in whole milliseconds, so one may seem to start before the last has ended. */
const CLOCK_SLACK_MS = 1;
/** How far back a repeat of a call is looked for, which keeps a huge trace quick. */
const MOST_CALLS_AT_ONCE = 500;

const isVisit = ({ role }: Item): boolean => role === "node" || role === "agent";
const byStart = (a: Item, b: Item): number => a.span.start_ms - b.span.start_ms;

/** `/` and `>` have a meaning in paths and edges, and `()` marks a tool. */
function nodeId(name: string): string {
  const id = name.replace(/[/>]/g, "_").replace(/\(\)$/, "").slice(0, 80) || "unnamed";
  return id === START || id === END ? `${id}_` : id;
}

/** A framework and the client under it may each report one call. The fuller account stays, or else the inner. */
function dropRepeatedCalls(items: readonly Item[]): void {
  const drop = (item: Item): void => void Object.assign(item, { role: undefined, call: undefined });
  const around = new Map<Item | undefined, Item | undefined>();
  for (const item of items) {
    const outer = item.role === "tool" || isVisit(item) ? undefined : around.get(item.parent);
    if (outer && item.call) drop(outer.call?.reply && !item.call.reply ? item : outer);
    around.set(item, item.call ? item : outer);
  }
  // LangChain's instrumentation does not pass its span on as the context, so the client's span lies beside it.
  let open: { kept: Item; scopes: string[] }[] = [];
  for (const item of items.filter(({ call }) => call).sort(byStart)) {
    const { span, call } = item;
    open = open.filter(({ kept }) => kept.span.end_ms + CLOCK_SLACK_MS >= span.start_ms).slice(-MOST_CALLS_AT_ONCE);
    // The tightest fit, so that a longer call is left for the span that needs it.
    const [same] = open
      .filter(
        ({ kept, scopes }) =>
          !scopes.includes(span.scope) &&
          span.end_ms <= kept.span.end_ms + CLOCK_SLACK_MS &&
          kept.call?.inputTokens === call?.inputTokens &&
          kept.call?.outputTokens === call?.outputTokens,
      )
      .sort((a, b) => a.kept.span.end_ms - b.kept.span.end_ms);
    if (!same) {
      open.push({ kept: item, scopes: [span.scope] });
      continue;
    }
    const [kept, repeat] = call?.reply && !same.kept.call?.reply ? [item, same.kept] : [same.kept, item];
    drop(repeat);
    same.kept = kept;
    same.scopes.push(span.scope);
  }
}

function assignOwners(items: readonly Item[]): void {
  for (const item of items) {
    item.owner = item.parent && (isVisit(item.parent) ? item.parent : item.parent.owner);
    // A function inside a node often has the node's name.
    if (item.task !== undefined && item.task === item.owner?.task) item.role = undefined;
  }
}

function findVisits(items: readonly Item[]): void {
  assignOwners(items);
  const working = new Set(items.filter(({ role }) => role === "model" || role === "tool").map(({ owner }) => owner));
  const holding = new Set(items.filter(isVisit).map(({ owner }) => owner));
  // An outermost agent that only holds others is the application itself.
  for (const item of items)
    if (item.role === "agent" && !item.owner && holding.has(item) && !working.has(item)) item.role = undefined;
  // With tools and no agent, the span around them is the agent.
  if (!items.some(isVisit) && items.some(({ role }) => role === "tool"))
    for (const item of items) if (!item.parent && !item.role) item.role = "agent";
  assignOwners(items);
}

/** Visits that ran side by side, in order. */
function wavesOf(siblings: readonly Item[]): Item[][] {
  const waves: Item[][] = [];
  let endsAt = -Infinity;
  for (const visit of siblings) {
    const wave = waves.at(-1);
    const { step, parent } = wave?.[0] ?? {};
    const hasSteps = step !== undefined && visit.step !== undefined && parent === visit.parent;
    if (wave && (hasSteps ? step === visit.step : visit.span.start_ms < endsAt - CLOCK_SLACK_MS)) wave.push(visit);
    else waves.push([visit]);
    endsAt = Math.max(endsAt, visit.span.end_ms);
  }
  return waves;
}

function edgesOf(visits: readonly Item[], tools: readonly Item[], hasEnded: boolean): Outline["edges"] {
  const edges = new Map<string, Outline["edges"][number]>();
  const add = (from: string, to: string, at: number): void => {
    if (!edges.has(`${from}>${to}`)) edges.set(`${from}>${to}`, { from, to, at });
  };
  for (const [owner, siblings] of groupedBy(visits, (visit) => visit.owner)) {
    let before = new Set([owner?.name ?? START]);
    for (const wave of wavesOf(siblings)) {
      for (const { name, span } of wave) for (const from of before) add(from, name, span.start_ms);
      // An agent calls each of its sub-agents, whereas nodes, and agents that hand off, follow one another.
      if (owner?.role !== "agent" || wave[0]?.role === "node") before = new Set(wave.map(({ name }) => name));
    }
    if (!owner && hasEnded) for (const from of before) add(from, END, Infinity);
  }
  for (const { owner, role, name, span } of tools)
    if (owner && role === "tool") add(owner.name, toolNode(nodeId(name)), span.start_ms);
  return [...edges.values()];
}

export function outlineOf(spans: readonly Span[]): Outline {
  const known = new Map<Span | undefined, Item>();
  const items = spanTree(spans).map(({ span, parent }) => {
    const item: Item = { ...meaningOf(span), span, parent: known.get(parent?.span) };
    if (item.role === "model") item.call = callOf(span);
    known.set(span, item);
    return item;
  });
  dropRepeatedCalls(items);
  findVisits(items);
  const ordered = items.toSorted(byStart);
  const visits = ordered.filter(isVisit);
  for (const visit of visits) visit.name = nodeId(visit.name);
  const tools = ordered.filter(({ role }) => role === "tool" || role === "handoff");
  // A request that failed gave no reply, and is no call.
  const calls = ordered.filter((item): item is Outline["calls"][number] => !!item.call && item.span.error === null);
  const hasEnded = items.every(({ parent, span }) => parent !== undefined || span.error === null);
  return { items, visits, calls, tools, edges: edgesOf(visits, tools, hasEnded) };
}

/** The spans as a log keeps them. `steps` gives the event that shows each. */
export function keptSpans({ items }: Outline, steps: ReadonlyMap<Item, number>): Span[] {
  return items.map((item) => ({ ...item.span, role: item.role, step: steps.get(item) }));
}
