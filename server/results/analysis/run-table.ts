import { TRAJECTORY_STATUSES, type TrajectoryStatus } from "@/core/outcomes";
import type { NodeTally } from "@/core/tally";
import { COUNT_COLUMNS, REAL_COLUMNS, TEXT_COLUMNS, type TrajectoryRow } from "@/server/store/trajectory-columns";

export type CountColumn = (typeof COUNT_COLUMNS)[number];
export type RealColumn = (typeof REAL_COLUMNS)[number];
export type TextColumn = (typeof TEXT_COLUMNS)[number];

/** A column is as narrow as its values allow, and is replaced by a wider one when one comes that would not fit. */
export type Counts = Uint8Array | Uint16Array | Uint32Array;
export type Reals = Float32Array | Float64Array;

/** Each distinct text is kept once, and `codes` gives every row's place in `values`. The first value is null. */
export interface CodedColumn {
  codes: Counts;
  values: (string | null)[];
}

/** A further score, by ordinal. A `status` of 0 is a trajectory without it. */
export interface ScoreColumn {
  status: Uint8Array;
  score: Reals;
  correct: Uint8Array;
  cause: CodedColumn;
}

export type NodeTotals = NodeTally & { trajectories: number };

/**
 * A run's narrow trajectory rows, column by column and indexed by ordinal, at about 40 bytes a row. Every figure
 * and filter is one pass over it, where each would otherwise be a scan of the database.
 */
export interface RunTable {
  size: number;
  /** See STATUS. 0 is an ordinal that has no row. */
  status: Uint8Array;
  counts: Record<CountColumn, Counts>;
  /** NaN stands for null. */
  reals: Record<RealColumn, Reals>;
  texts: Record<TextColumn, CodedColumn>;
  /** By data source, then node, over scored trajectories. */
  nodes: Map<number, Map<string, NodeTotals>>;
  scores: Map<string, ScoreColumn>;
  /** The run was allowed to stop early, which every interval must allow for. */
  sequential?: boolean;
}

function recordOf<Key extends string, Value>(keys: readonly Key[], valueOf: (key: Key) => Value): Record<Key, Value> {
  return Object.fromEntries(keys.map((key) => [key, valueOf(key)])) as Record<Key, Value>;
}

export const STATUS = recordOf(TRAJECTORY_STATUSES, (status) => TRAJECTORY_STATUSES.indexOf(status) + 1);

export function statusAt(table: RunTable, ordinal: number): TrajectoryStatus | undefined {
  return TRAJECTORY_STATUSES[(table.status[ordinal] ?? 0) - 1];
}

const { scored: SCORED, unscored: UNSCORED, failed: FAILED } = STATUS;

export function isFinished(table: RunTable, ordinal: number): boolean {
  const status = table.status[ordinal];
  return status === SCORED || status === UNSCORED || status === FAILED;
}

export function textAt({ codes, values }: CodedColumn, index: number): string | null {
  return values[codes[index] ?? 0] ?? null;
}

export function realAt(column: Reals, ordinal: number): number | null {
  const value = column[ordinal] ?? NaN;
  return Number.isNaN(value) ? null : value;
}

/** A reader of what `parse` makes of a row's text, which parses each distinct text once. */
export function parsedColumn<Value>(
  column: CodedColumn,
  parse: (text: string | null) => Value,
): (index: number) => Value {
  const parsed = new Array<Value | undefined>(column.values.length);
  return (index) => {
    const code = column.codes[index] ?? 0;
    const known = parsed[code];
    if (known !== undefined) return known;
    return (parsed[code] = parse(column.values[code] ?? null));
  };
}

export function parseList(text: string | null): string[] {
  return text === null ? [] : (JSON.parse(text) as string[]);
}

export const noTexts = (size: number): CodedColumn => ({ codes: new Uint8Array(size), values: [null] });

export function emptyTable(): RunTable {
  return {
    size: 0,
    status: new Uint8Array(),
    counts: recordOf(COUNT_COLUMNS, () => new Uint8Array()),
    reals: recordOf(REAL_COLUMNS, () => new Float32Array()),
    texts: recordOf(TEXT_COLUMNS, () => noTexts(0)),
    nodes: new Map(),
    scores: new Map(),
  };
}

function grown<Column extends Counts | Reals>(column: Column, size: number): Column {
  if (size <= column.length) return column;
  const larger = new (column.constructor as new (size: number) => Column)(size);
  larger.set(column);
  return larger;
}

export function growTable(table: RunTable, size: number): void {
  if (size <= table.size) return;
  const { counts, reals, texts } = table;
  table.size = size;
  table.status = grown(table.status, size);
  for (const name of COUNT_COLUMNS) counts[name] = grown(counts[name], size);
  for (const name of REAL_COLUMNS) reals[name] = grown(reals[name], size);
  for (const name of TEXT_COLUMNS) texts[name].codes = grown(texts[name].codes, size);
}

/** Sets a count, and returns the column that now holds it. */
function withCount(column: Counts, index: number, count: number): Counts {
  // The system gives no memory to a column that stays all zeros, as long as it is not written to.
  if (column[index] === count || index >= column.length) return column;
  const fits = count >>> 0 < 2 ** (8 * column.BYTES_PER_ELEMENT);
  const holder = fits ? column : count >>> 0 < 2 ** 16 ? new Uint16Array(column) : new Uint32Array(column);
  holder[index] = count;
  return holder;
}

/** Sets a number, and returns the column that now holds it, to its last digit. */
export function withReal(column: Reals, index: number, value: number): Reals {
  if (Object.is(column[index], value)) return column;
  const holder =
    column instanceof Float64Array || Object.is(Math.fround(value), value) ? column : new Float64Array(column);
  holder[index] = value;
  return holder;
}

const dictionaries = new WeakMap<CodedColumn, Map<string | null, number>>();

export function setText(column: CodedColumn, index: number, text: string | null): void {
  if (text === textAt(column, index)) return;
  let dictionary = dictionaries.get(column);
  if (!dictionary) dictionaries.set(column, (dictionary = new Map(column.values.map((value, code) => [value, code]))));
  let code = dictionary.get(text);
  if (code === undefined) dictionary.set(text, (code = column.values.push(text) - 1));
  column.codes = withCount(column.codes, index, code);
}

function addNodes(table: RunTable, source: number, json: string): void {
  const totals = table.nodes.get(source) ?? new Map<string, NodeTotals>();
  table.nodes.set(source, totals);
  for (const [node, visits, tokens, ms] of JSON.parse(json) as [string, number, number, number][]) {
    let sum = totals.get(node);
    if (!sum) totals.set(node, (sum = { trajectories: 0, visits: 0, tokens: 0, ms: 0 }));
    sum.trajectories++;
    sum.visits += visits;
    sum.tokens += tokens;
    sum.ms += ms;
  }
}

/** `place` is the row's ordinal, unless the table holds only a part of its run. */
export function putRow(table: RunTable, row: TrajectoryRow, place = row[0]): void {
  const [, status, nodes, counts, reals, texts] = row;
  // A score is final, which is also what lets its nodes be added up once.
  if (table.status[place] === STATUS.scored) return;
  table.status[place] = STATUS[status];
  COUNT_COLUMNS.forEach((name, at) => {
    const column = table.counts[name];
    const holder = withCount(column, place, counts[at] ?? 0);
    if (holder !== column) table.counts[name] = holder;
  });
  REAL_COLUMNS.forEach(
    (name, at) => (table.reals[name] = withReal(table.reals[name], place, Number(reals[at] ?? NaN))),
  );
  TEXT_COLUMNS.forEach((name, at) => setText(table.texts[name], place, texts[at] ?? null));
  if (status === "scored" && nodes !== "[]") addNodes(table, table.counts.source[place] ?? 0, nodes);
}
