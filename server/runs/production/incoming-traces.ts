import { setImmediate as nextTurn } from "node:timers/promises";
import { messagesOf } from "@/core/conversation";
import { messageOf } from "@/core/errors";
import { groupedBy } from "@/core/lists";
import type { RunRecord } from "@/core/run-record";
import { pastSpanLimit, type Span, type SpanLimits } from "@/core/span";
import { readLimits } from "@/server/store/limits";
import { openRun } from "@/server/store/open-runs";
import { findRun, updateRun } from "@/server/store/runs";
import type { Store } from "@/server/store/store";
import * as traces from "@/server/store/traces";
import { type TracedTrajectory, type TraceSetup, traceTrajectory } from "../spans/trace-trajectory";
import { traceSetup } from "../spans/trace-setup";

/** How long a trace must be quiet before it is put together. A root span ends last, so little can follow it. */
const QUIET_MS = { afterRoot: 300, otherwise: 3000 };
const MOST_OVERDUE_MS = 1000;
const NO_MODEL = "unknown model";
const MODELS_NAMED = 5;
const DAY_MS = 86_400_000;

/** While traces are overdue, senders wait for this, so that the backlog cannot grow. */
const catchingUp = new WeakMap<Store, Promise<void>>();

/** Stores spans for good. Returns a reason for each span that a limit keeps out. */
export async function receiveSpans(store: Store, spans: readonly Span[], limits: SpanLimits): Promise<string[]> {
  await catchingUp.get(store);
  const incoming = groupedBy(spans, (span) => span.trace_id);
  const counts = await traces.countSpans(store, [...incoming.keys()]);
  const batches: { spans: Span[]; dueAt: number }[] = [];
  let rejected: string[] = [];
  for (const [traceId, batch] of incoming) {
    const mayBeTooMany = (counts.get(traceId) ?? 0) + batch.length > limits.trace_spans;
    const [earlier] = mayBeTooMany ? await traces.readTraces(store, [traceId]) : [];
    const refusal = pastSpanLimit(batch.concat(earlier?.kept ?? [], earlier?.waiting ?? []), limits);
    const quiet = batch.some((span) => span.parent_id === null) ? QUIET_MS.afterRoot : QUIET_MS.otherwise;
    if (refusal) rejected = rejected.concat(batch.map(() => refusal));
    else batches.push({ spans: batch, dueAt: Date.now() + quiet });
  }
  await traces.queueSpans(store, batches);
  return rejected;
}

/** A trace that cannot be read must not hold up those behind it, nor lose its spans. */
function readOrFail(spans: Span[], setup: TraceSetup): TracedTrajectory {
  try {
    return traceTrajectory(spans, setup);
  } catch (error) {
    const bare = traceTrajectory(
      spans.map((span) => ({ ...span, attributes: {}, events: [] })),
      setup,
    );
    const cause = `The trace's attributes could not be read: ${messageOf(error)}`;
    const events = [{ type: "spans" as const, spans, seq: 0, at: 0 }];
    return { ...bare, result: { ...bare.result, status: "failed", stopReason: null, cause, events } };
  }
}

const readByRewards = ({ task, result }: TracedTrajectory): string =>
  JSON.stringify([task, result.status, result.answer, messagesOf(result.events)]);

interface SeenInRun {
  run: RunRecord;
  models: Set<string>;
  priceList?: string;
}

async function labelRun(store: Store, { run: { id, frozen }, models: seen, priceList }: SeenInRun): Promise<void> {
  const price_list = priceList ?? frozen.price_list;
  const known = frozen.model_label === NO_MODEL ? [] : frozen.model_label.split(", ");
  const model_label = [...new Set([...known, ...seen])].slice(0, MODELS_NAMED).join(", ") || NO_MODEL;
  if (model_label !== frozen.model_label || price_list !== frozen.price_list)
    await updateRun(store, id, { frozen: { ...frozen, model_label, price_list } });
}

async function assemble(store: Store, traceIds: readonly string[]): Promise<void> {
  const setup = await traceSetup(store);
  const runs = new Map<string, SeenInRun>();
  const assembled: traces.AssembledTrace[] = [];
  for (const trace of await traces.readTraces(store, traceIds)) {
    const spans = new Map(trace.kept.map((span) => [span.span_id, span]));
    for (const span of trace.waiting) if (!spans.has(span.span_id)) spans.set(span.span_id, span);
    if (spans.size === trace.kept.length) {
      assembled.push({ trace });
      continue;
    }
    const traced = readOrFail([...spans.values()], setup);
    const { service, task, result, isWhole } = traced;
    // One time that is missing, or far ahead, would squeeze a score's whole history into one period.
    const finishedAt = Math.min(traced.finishedAt || Infinity, Date.now());
    const source = { name: "traces", agent_label: service };
    const spec = {
      kind: "traces",
      key: service,
      name: service,
      source,
      model_label: NO_MODEL,
      simulated: false,
    } as const;
    const open: SeenInRun = runs.get(service) ?? { run: await openRun(store, spec), models: new Set() };
    runs.set(service, open);
    for (const model of traced.models) open.models.add(model);
    open.priceList ??= traced.priceList;
    // A trace stays where it is, unless a late root span names another service.
    const before = trace.place && (await findRun(store, trace.place.runId)) && readOrFail(trace.kept, setup);
    const runId = (before?.service === service && trace.place?.runId) || open.run.id;
    const keepsScores = before !== undefined && readByRewards(before) === readByRewards(traced);
    const change = { runId, recorded: { task, result, finishedAt }, spans: spans.size, isWhole, keepsScores };
    assembled.push({ trace: before ? trace : { ...trace, place: undefined }, change });
  }
  await traces.placeTraces(store, assembled);
  for (const seen of runs.values()) await labelRun(store, seen);
}

/** Makes or updates the trajectory of every trace that is due by `now`. */
export async function assembleTraces(store: Store, now?: number, signal?: AbortSignal): Promise<void> {
  let caughtUp = (): void => undefined;
  try {
    while (!signal?.aborted) {
      const { traceIds, overdueMs } = await traces.dueTraces(store, now ?? Date.now());
      if (traceIds.length === 0) return;
      if (overdueMs <= MOST_OVERDUE_MS) {
        catchingUp.delete(store);
        caughtUp();
      } else if (!catchingUp.has(store)) catchingUp.set(store, new Promise((resolve) => (caughtUp = resolve)));
      await assemble(store, traceIds);
      await nextTurn();
    }
  } finally {
    catchingUp.delete(store);
    caughtUp();
  }
}

/** Deletes the traces that are older than the `trace_days` setting. */
export async function expireTraces(store: Store, now = Date.now(), signal?: AbortSignal): Promise<void> {
  const { trace_days: days } = await readLimits(store);
  while (days > 0 && !signal?.aborted && (await traces.deleteTracesBefore(store, now - days * DAY_MS)) > 0)
    await nextTurn();
}
