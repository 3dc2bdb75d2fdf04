import { InputError } from "@/core/errors";
import type { JsonObject } from "@/core/json";
import { groupedBy } from "@/core/lists";
import { pastSpanLimit, type Span } from "@/core/span";
import { placed, type SourceRow } from "@/server/datasets/formats/source-row";
import { readSpans } from "@/server/models/otlp/read-spans";
import { type TraceSetup, traceTrajectory } from "@/server/runs/spans/trace-trajectory";
import type { RowReader } from "./imported-trajectory";

/** A whole export, or one item of its list, which is what a row is when a file holds a single export. */
const isOtlp = (row: JsonObject): boolean => Array.isArray(row.resourceSpans ?? row.scopeSpans);

const traces = new WeakMap<JsonObject, Span[]>();
export const isTraceRow = (row: JsonObject): boolean => traces.has(row);

function spansIn({ data, place }: SourceRow, fileName: string): Span[] {
  return placed(`${fileName}, ${place}`, () => {
    if (!isOtlp(data)) throw new InputError("it has no resourceSpans, as the rows before it have.");
    const { spans, faults } = readSpans(data.resourceSpans ? data : { resourceSpans: [data] });
    if (faults[0]) throw new InputError(faults[0]);
    return spans;
  });
}

/** A file's rows, but one row for each trace if it is OTLP. That takes a second reading, to hold only unfinished traces. */
export async function* withWholeTraces(
  read: () => AsyncIterable<SourceRow>,
  fileName: string,
): AsyncGenerator<SourceRow> {
  const lastRows = new Map<string, number>();
  let [at, isTraces] = [0, false];
  for await (const row of read()) {
    if (at++ === 0) isTraces = isOtlp(row.data);
    if (isTraces) for (const { trace_id } of spansIn(row, fileName)) lastRows.set(trace_id, at);
    else yield row;
  }
  if (!isTraces) return;
  if (lastRows.size === 0) throw new InputError(`${fileName} is OTLP, and has no spans.`);
  const open = new Map<string, Span[]>();
  at = 0;
  for await (const row of read()) {
    at++;
    for (const [id, batch] of groupedBy(spansIn(row, fileName), (span) => span.trace_id)) {
      const spans = open.get(id)?.concat(batch) ?? batch;
      open.set(id, spans);
      if (lastRows.get(id) !== at) continue;
      open.delete(id);
      const data = { spans } as unknown as JsonObject;
      traces.set(data, spans);
      yield { data, place: row.place };
    }
  }
}

export function traceRows(setup: TraceSetup): RowReader {
  return {
    read(row) {
      const spans = traces.get(row) ?? [];
      const refusal = pastSpanLimit(spans, setup.limits);
      if (refusal) throw new InputError(refusal);
      const { service, models, priceList, task, result } = traceTrajectory(spans, setup);
      const source = { name: service, agent_label: service, reward_name: "none" };
      return { task, result, model: models[0], priceList, source };
    },
  };
}
