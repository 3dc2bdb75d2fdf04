import { LRUCache } from "lru-cache";
import { inPages } from "@/core/lists";
import { isLive } from "@/core/outcomes";
import { isOpenKind, type RunRecord } from "@/core/run-record";
import { HUGE_FROM_ROWS } from "@/core/summary";
import { readDigests } from "@/server/store/run-digests";
import type { Store } from "@/server/store/store";
import { readOrdinalsEnd, readStatuses, readTrajectoryRows } from "@/server/store/trajectory-columns";
import { giveWay } from "@/server/system/give-way";
import { packColumns, unpackColumns } from "./packed-columns";
import { isLargeAtRest, isOfThisFormat, keepDigest, stampOf } from "./run-stamp";
import { emptyTable, growTable, putRow, type RunTable, STATUS } from "./run-table";
import { readScoreColumns, tableByScore } from "./score-table";

const ROWS_PER_READ = 512;
const STATUSES_PER_READ = 16_384;
const CACHED_RUNS = 32;
const CACHED_ROWS = 2_500_000;
/** A live run is read again only after this many times as long as the last reading took. */
const REST_FACTOR = 10;
const REST_FROM_MS = 10;
const LONGEST_REST_MS = 5000;
/** About how many rows a page's figures get through in a millisecond. They are worked out anew after each reading. */
const ROWS_PER_MS = 2000;
/** A live run's table is stored this many times, so that a restart has little to read again. */
const CHECKPOINTS = 10;
/** A run at rest changes with every verdict of a scan, and its table is not stored again for each. */
const STORED_EVERY_MS = 30_000;

/** A run's table at one stamp, with whatever has been worked out from it. */
export interface TableView {
  table: RunTable;
  memo<Value>(key: string, compute: () => Value): Value;
}

interface Loaded {
  view: TableView;
  stamp: string;
  restsUntil: number;
  /** The rows read since the table was stored, and when this process stored it at rest. */
  unstored: number;
  storedAt: number;
}

const caches = new WeakMap<Store, LRUCache<string, Promise<Loaded | undefined>>>();
const MEMOS_PER_VIEW = 12;

function viewOf(table: RunTable): TableView {
  const memos = new LRUCache<string, { value: unknown }>({ max: MEMOS_PER_VIEW });
  return {
    table,
    memo<Value>(key: string, compute: () => Value): Value {
      const { value } = memos.get(key) ?? { value: compute() };
      memos.set(key, { value });
      if (value instanceof Promise) value.catch(() => memos.delete(key));
      return value as Value;
    },
  };
}

/**
 * The ordinals of a stretch whose rows differ from the table's. Most of a stretch is pending or most of it is scored,
 * so the store is asked only for the others. That cannot tell of a missing row, so an open run is asked for all.
 */
async function changedOrdinals(store: Store, run: RunRecord, table: RunTable, first: number): Promise<number[]> {
  const known = table.status.subarray(first, first + STATUSES_PER_READ);
  const changed: number[] = [];
  let [scored, unread] = [0, 0];
  for (let at = 0; at < known.length; at++) {
    if (known[at] === STATUS.scored) scored++;
    if (known[at] === 0) unread++;
  }
  const isOpen = isOpenKind(run.kind);
  if (!isOpen && scored === known.length) return changed;
  if (!isOpen && unread === known.length) return Array.from(known, (_, at) => first + at);

  const except = isOpen ? undefined : scored > known.length / 2 ? "scored" : "pending";
  const stored = new Uint8Array(known.length).fill(except ? STATUS[except] : 0);
  const retried = new Set<number>();
  const rows = await readStatuses(store, run.id, { first, end: first + known.length, except });
  for (const [ordinal, status, attempt] of rows) {
    stored[ordinal - first] = STATUS[status];
    const broke = table.status[ordinal] === STATUS.failed || table.status[ordinal] === STATUS.unscored;
    if (broke && attempt !== null && table.counts.attempt[ordinal] !== attempt) retried.add(ordinal - first);
  }
  // A late span may change a task's metadata, whose columns are cached under `nodes`.
  if (isOpen && retried.size > 0) table.nodes = new Map(table.nodes);
  for (let at = 0; at < known.length; at++) {
    // Traces expire.
    if (stored[at] === 0) known[at] = 0;
    else if (stored[at] !== known[at] || (retried.size > 0 && retried.has(at))) changed.push(first + at);
  }
  return changed;
}

/** Reads only the rows that changed, a few at a time, and returns how many. */
async function catchUp(store: Store, run: RunRecord, table: RunTable): Promise<number> {
  growTable(table, await readOrdinalsEnd(store, run.id));
  let read = 0;
  for (let first = 0; first < table.size; first += STATUSES_PER_READ) {
    const changed = await changedOrdinals(store, run, table, first);
    for (const some of inPages(changed, ROWS_PER_READ)) {
      for (const row of await readTrajectoryRows(store, run.id, some)) putRow(table, row);
      await giveWay();
    }
    read += changed.length;
    await giveWay();
  }
  table.scores = await readScoreColumns(store, run.id, 0, table.size);
  return read;
}

/** The table as it was last stored. One that is behind its run is still a start. */
async function fromDigest(store: Store, run: RunRecord): Promise<{ table: RunTable; isCurrent: boolean }> {
  const isStored = isLargeAtRest(run) || run.total >= HUGE_FROM_ROWS;
  const digest = isStored ? (await readDigests(store, "table", [run.id])).get(run.id) : undefined;
  const table = digest && isOfThisFormat(digest) ? await unpackColumns<RunTable>(digest.content) : undefined;
  return { table: table ?? emptyTable(), isCurrent: !!table && !isLive(run) && digest?.stamp === stampOf(run) };
}

function restMs(run: RunRecord, readingMs: number): number {
  const figuresMs = run.total >= HUGE_FROM_ROWS ? run.total / ROWS_PER_MS : 0;
  const tookMs = readingMs + figuresMs;
  return isLive(run) && tookMs > REST_FROM_MS ? Math.min(tookMs * REST_FACTOR, LONGEST_REST_MS) : 0;
}

async function refresh(store: Store, run: RunRecord, last: Loaded | undefined): Promise<Loaded> {
  const [stamp, startedAt] = [stampOf(run), performance.now()];
  if (last && (last.stamp === stamp || (isLive(run) && startedAt < last.restsUntil))) return last;
  // Figures may still be being worked out from the last view. With its own statuses, it sees none of the new rows.
  const { table, isCurrent } = last
    ? { table: { ...last.view.table, status: last.view.table.status.slice() }, isCurrent: false }
    : await fromDigest(store, run);
  table.sequential = run.frozen.stop_early !== undefined;
  let { unstored = 0, storedAt = -Infinity } = last ?? {};
  if (!isCurrent) unstored += await catchUp(store, run, table);
  const restsUntil = last ? startedAt + restMs(run, performance.now() - startedAt) : 0;
  const isCheckpoint = !isOpenKind(run.kind) && run.total >= HUGE_FROM_ROWS && unstored >= run.total / CHECKPOINTS;
  if (isCheckpoint || (!isCurrent && isLargeAtRest(run) && startedAt > storedAt + STORED_EVERY_MS)) {
    await keepDigest(store, "table", run, await packColumns(table));
    [unstored, storedAt] = [0, isLive(run) ? -Infinity : performance.now()];
  }
  return { view: viewOf(table), stamp, restsUntil, unstored, storedAt };
}

/** The run's table: exact for a run at rest, and at most a few seconds behind a large live one. See `viewRun`. */
export async function loadRunTable(store: Store, { view: by, ...run }: RunRecord): Promise<TableView> {
  const cache = caches.get(store) ?? new LRUCache({ max: CACHED_RUNS, maxSize: CACHED_ROWS });
  caches.set(store, cache);
  const loaded = Promise.resolve(cache.get(run.id)).then((last) => refresh(store, run, last));
  // A run larger than the cache is kept too, alone.
  const size = Math.min(Math.max(run.total, 1), CACHED_ROWS);
  cache.set(
    run.id,
    loaded.catch(() => undefined),
    { size },
  );
  const { view } = await loaded;
  return by ? view.memo(`by ${by.score}`, () => viewOf(tableByScore(view.table, run, by.score))) : view;
}
