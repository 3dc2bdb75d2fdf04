import { randomUUID } from "node:crypto";
import { groupedBy, inPages } from "@/core/lists";
import type { NamedReview, Verdict } from "@/core/review";
import type { TrajectoryPlace } from "@/core/run-record";
import type { Span } from "@/core/span";
import { redactJson } from "@/server/system/redact";
import { insertRows, placeholders, type Transaction } from "./database";
import { addRecorded, type RecordedTrajectory, removeRecorded, replaceRecorded } from "./recorded-trajectories";
import type { Store } from "./store";
import { readTrajectories } from "./trajectory-records";

const TRACES_AT_ONCE = 200;
const CHARS_AT_ONCE = 4 * 2 ** 20;

export interface StoredTrace {
  traceId: string;
  batchIds: string[];
  /** Those that wait, and those that its trajectory has. */
  waiting: Span[];
  kept: Span[];
  place?: TrajectoryPlace;
}

export interface AssembledTrace {
  trace: StoredTrace;
  /** Absent when the spans were all repeats. */
  change?: {
    runId: string;
    recorded: RecordedTrajectory;
    spans: number;
    isWhole: boolean;
    /** What a reward would read is as it was. */
    keepsScores: boolean;
  };
}

/** Once this returns, the spans outlast the process. */
export function queueSpans(store: Store, batches: readonly { spans: Span[]; dueAt: number }[]): Promise<void> {
  const rows = batches.map(({ spans, dueAt }) => {
    const json = JSON.stringify(redactJson(spans));
    return [randomUUID(), spans[0]?.trace_id ?? "", dueAt, spans.length, json.length, json];
  });
  const columns = ["id", "trace_id", "due_at", "count", "chars", "spans"];
  return store.write((transaction) => insertRows(transaction, "span_batches", columns, rows));
}

/** How many spans each trace has at most, since a repeat that waits is counted. */
export async function countSpans(store: Store, traceIds: readonly string[]): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  for (const ids of inPages(traceIds, TRACES_AT_ONCE)) {
    const among = `WHERE trace_id IN (${placeholders(ids.length)})`;
    const sql = `SELECT trace_id, count FROM span_batches ${among} UNION ALL SELECT trace_id, spans FROM traces ${among}`;
    for (const { trace_id, count } of await store.query<{ trace_id: string; count: number }>(sql, [...ids, ...ids]))
      counts.set(trace_id, (counts.get(trace_id) ?? 0) + count);
  }
  return counts;
}

/** As many as are worth holding in memory, the longest overdue first. */
export async function dueTraces(store: Store, now: number): Promise<{ traceIds: string[]; overdueMs: number }> {
  const rows = await store.query<{ trace_id: string; chars: number; due: number }>(
    `SELECT trace_id, SUM(chars) AS chars, MAX(due_at) AS due FROM span_batches GROUP BY trace_id
     HAVING MAX(due_at) <= ? ORDER BY due, trace_id LIMIT ${TRACES_AT_ONCE}`,
    [now],
  );
  let chars = 0;
  const taken = rows.filter((row, at) => (chars += row.chars) <= CHARS_AT_ONCE || at === 0);
  return { traceIds: taken.map((row) => row.trace_id), overdueMs: now - (rows[0]?.due ?? now) };
}

export async function readTraces(store: Store, traceIds: readonly string[]): Promise<StoredTrace[]> {
  const traces = new Map(
    traceIds.map((traceId): [string, StoredTrace] => [traceId, { traceId, batchIds: [], waiting: [], kept: [] }]),
  );
  const sql = `SELECT id, trace_id, spans FROM span_batches WHERE trace_id IN (${placeholders(traceIds.length)}) ORDER BY due_at`;
  for (const row of await store.query<{ id: string; trace_id: string; spans: string }>(sql, traceIds)) {
    const trace = traces.get(row.trace_id);
    trace?.batchIds.push(row.id);
    for (const span of JSON.parse(row.spans) as Span[]) trace?.waiting.push(span);
  }
  // Read second: if another server has placed a trace meanwhile, its batches are gone and `placeTraces` refuses.
  for (const { traceId, runId, ordinal } of await store.prisma.trace.findMany({
    where: { traceId: { in: [...traceIds] } },
  })) {
    const [record] = await readTrajectories(store, runId, [ordinal]);
    const kept = record?.events.find((event) => event.type === "spans")?.spans;
    if (kept) Object.assign(traces.get(traceId) ?? {}, { kept, place: { runId, ordinal } });
  }
  return [...traces.values()];
}

async function takeBatches({ prisma }: Transaction, ids: readonly string[]): Promise<void> {
  for (const some of inPages(ids, TRACES_AT_ONCE)) {
    if ((await prisma.spanBatch.deleteMany({ where: { id: { in: some } } })).count < some.length)
      throw new Error("Another server has put these traces together.");
  }
}

/** Turns waiting spans into trajectories in one transaction, so that a crash neither loses nor repeats one. */
export function placeTraces(store: Store, assembled: readonly AssembledTrace[]): Promise<void> {
  return store.write(async (transaction) => {
    await takeBatches(
      transaction,
      assembled.flatMap(({ trace }) => trace.batchIds),
    );
    const changed = assembled.flatMap(({ trace, change }) => (change ? { ...trace, ...change } : []));
    const rows: (string | number)[][] = [];
    const note = ({ traceId, runId, spans, isWhole }: (typeof changed)[number], ordinal = 0): number =>
      rows.push([traceId, runId, ordinal, spans, Number(isWhole), Date.now()]);
    // A trace that moves to another run takes its reviews along.
    const reviews = new Map<string, NamedReview[]>();
    for (const each of changed) {
      if (each.place?.runId === each.runId) {
        await replaceRecorded(transaction, each.place, each.recorded, each.keepsScores);
        note(each, each.place.ordinal);
      } else if (each.place) {
        const given = await transaction.prisma.review.findMany({ where: each.place });
        reviews.set(
          each.traceId,
          given.map(({ reviewer, verdict, tags, note }) => ({
            reviewer,
            verdict: verdict as Verdict | null,
            tags: JSON.parse(tags) as string[],
            note,
          })),
        );
        await removeRecorded(transaction, each.place.runId, [each.place.ordinal]);
      }
    }
    const fresh = changed.filter(({ place, runId }) => place?.runId !== runId);
    for (const [runId, ofRun] of groupedBy(fresh, (each) => each.runId)) {
      const placed = await addRecorded(
        transaction,
        runId,
        ofRun.map(({ traceId, recorded }) => ({ ...recorded, reviews: reviews.get(traceId) })),
      );
      ofRun.forEach((each, at) => note(each, placed[at]?.ordinal));
    }
    const columns = ["trace_id", "run_id", "ordinal", "spans", "whole", "received_at"];
    const replace = columns.slice(1).map((column) => `${column} = excluded.${column}`);
    await insertRows(transaction, "traces", columns, rows, `ON CONFLICT (trace_id) DO UPDATE SET ${replace.join()}`);
  });
}

/** Deletes some of the traces last added to before that time, and says how many. A reviewed one stays. */
export async function deleteTracesBefore(store: Store, time: number): Promise<number> {
  const old = await store.query<{ run_id: string; ordinal: number }>(
    `SELECT run_id, ordinal FROM traces t WHERE received_at < ?
     AND NOT EXISTS (SELECT 1 FROM reviews r WHERE r.run_id = t.run_id AND r.ordinal = t.ordinal) LIMIT ${TRACES_AT_ONCE}`,
    [time],
  );
  for (const [runId, traces] of groupedBy(old, (row) => row.run_id)) {
    const ordinals = traces.map((row) => row.ordinal);
    await store.write((transaction) => removeRecorded(transaction, runId, ordinals));
  }
  return old.length;
}
