import { z } from "zod";
import { groupedBy } from "./lists";
import { count, jsonObjectSchema, openObject } from "./parse-input";

const text = z.string();

export const SPAN_ROLES = ["node", "agent", "model", "tool", "handoff"] as const;
export type SpanRole = (typeof SPAN_ROLES)[number];

/** An OpenTelemetry span, with its attributes as plain JSON. */
export const spanSchema = openObject({
  trace_id: text,
  span_id: text,
  parent_id: text.nullable(),
  name: text,
  service: text,
  scope: text.describe("The instrumentation that made it."),
  start_ms: z.number().describe("Since 1970."),
  end_ms: z.number(),
  error: text.nullable(),
  attributes: jsonObjectSchema,
  events: z.array(openObject({ name: text, attributes: jsonObjectSchema })),
  role: z.enum(SPAN_ROLES).describe("What it was read as.").optional(),
  step: count.describe("The `seq` of the event that shows it.").optional(),
}).meta({ id: "Span" });
export type Span = z.output<typeof spanSchema>;

export const NO_TRACED_ANSWER = "The trace does not record an answer.";

export interface SpanLimits {
  trace_spans: number;
  trace_depth: number;
}

export interface PlacedSpan {
  span: Span;
  parent: PlacedSpan | undefined;
  /** A root's is 1. */
  depth: number;
}

export const spanKey = ({ trace_id, span_id }: Span): string => trace_id + span_id;

/**
 * Each span once, every parent before its children and siblings by time, whatever order they came in. A span whose
 * parent is missing is a root, and so is the earliest of a ring of parents.
 */
export function spanTree(spans: readonly Span[]): PlacedSpan[] {
  const distinct = new Map(spans.map((span) => [spanKey(span), span]));
  const sorted = [...distinct.values()].sort(
    (a, b) => a.start_ms - b.start_ms || a.end_ms - b.end_ms || (a.span_id < b.span_id ? -1 : 1),
  );
  const parentKey = (span: Span): string => `${span.trace_id}${span.parent_id}`;
  const children = groupedBy(sorted, parentKey);
  const roots = sorted.filter((span) => !distinct.has(parentKey(span)));
  const [placed, seen] = [[] as PlacedSpan[], new Set<Span>()];
  for (const root of [...roots, ...sorted]) {
    const stack: PlacedSpan[] = [{ span: root, parent: undefined, depth: 1 }];
    for (let next = stack.pop(); next; next = stack.pop()) {
      if (seen.has(next.span)) continue;
      seen.add(next.span);
      placed.push(next);
      for (const span of children.get(spanKey(next.span))?.toReversed() ?? [])
        stack.push({ span, parent: next, depth: next.depth + 1 });
    }
  }
  return placed;
}

/** Why these spans are too many or too deep to be one trace, if they are. */
export function pastSpanLimit(spans: readonly Span[], limits: SpanLimits): string | undefined {
  if (spans.length <= Math.min(limits.trace_spans, limits.trace_depth)) return undefined;
  const past = (what: string, name: keyof SpanLimits): string =>
    `The trace ${spans[0]?.trace_id} ${what} than the limit of ${limits[name].toLocaleString("en")}. Raise ${name} in Settings.`;
  const tree = spanTree(spans);
  if (tree.length > limits.trace_spans) return past("has more spans", "trace_spans");
  return tree.some(({ depth }) => depth > limits.trace_depth) ? past("is deeper", "trace_depth") : undefined;
}
