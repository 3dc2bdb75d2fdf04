import { setFlagsFromString } from "node:v8";
import type { Prisma } from "./generated/sqlite/client";

export type Dialect = "sqlite" | "postgresql";
export type SqlValue = string | number | null | Uint8Array;

/** Both databases' clients come from one schema, so one type serves. Never call `$transaction`: use `Store.write`. */
export type Models = Prisma.TransactionClient;

export interface Reader {
  readonly dialect: Dialect;
  /** Its first use costs a process 60 MiB and half a second, so what launching and running every run asks is raw SQL. */
  readonly prisma: Models;
  /** Raw SQL with `?` placeholders. Every kind of number comes back as a number. */
  query<Row>(sql: string, parameters?: readonly SqlValue[]): Promise<Row[]>;
}

export interface Transaction extends Reader {
  /** Raw SQL with `?` placeholders. Returns the number of rows changed. */
  execute(sql: string, parameters?: readonly SqlValue[]): Promise<number>;
}

/** What a dialect provides. */
export interface Database extends Reader {
  /** Runs the work in one transaction. Work must only touch the database, since other writers wait for it. */
  write<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result>;
  /** Returns the space of deleted rows to the system. */
  reclaimSpace(): Promise<void>;
  close(): Promise<void>;
}

type Calls = Record<string, Record<string, (query: unknown) => Promise<unknown>>>;

/** V8 would optimise Prisma's WebAssembly at its first use, for over 100 MiB. This waits until code has run for seconds. */
function delayWasmOptimising(): void {
  // A code cache is refused if V8's flags changed before it was saved.
  if (!process.env.ROLLGRAPH_MAKES_CODE_CACHE) setFlagsFromString("--wasm-tiering-budget=2000000000");
}

/** Stands for the models until one of them is called, so that a process which calls none never loads Prisma. */
export function loadedOnFirstCall(load: () => Promise<Models>): Models {
  let loading: Promise<unknown> | undefined;
  async function call(model: string, method: string, query: unknown): Promise<unknown> {
    if (!loading) delayWasmOptimising();
    return ((await (loading ??= load())) as Calls)[model]?.[method]?.(query);
  }
  const byName = (make: (name: string) => unknown): unknown => new Proxy({}, { get: (_, name: string) => make(name) });
  return byName((model) => byName((method) => (query: unknown) => call(model, method, query))) as Models;
}

const MAX_PARAMETERS = 8_000;

export function placeholders(count: number): string {
  return Array<string>(count).fill("?").join(",");
}

const isLarge = (value: SqlValue): boolean => value !== null && typeof value !== "number" && value.length > 2 ** 15;

/** Each size is a prepared statement, which keeps a copy of its last values. So sizes are few, and large rows go alone. */
function sqliteRowsAt(rows: readonly (readonly SqlValue[])[], at: number): number {
  const count = [16, 4].find((size) => at + size <= rows.length) ?? 1;
  return rows.slice(at, at + count).some((row) => row.some(isLarge)) ? 1 : count;
}

/** Inserts many rows, at a fraction of the cost of Prisma's `createMany`. `tail` takes an ON CONFLICT clause. */
export async function insertRows(
  transaction: Transaction,
  table: string,
  columns: readonly string[],
  rows: readonly (readonly SqlValue[])[],
  tail = "",
): Promise<void> {
  const tuple = `(${placeholders(columns.length)})`;
  for (let at = 0; at < rows.length;) {
    const count =
      transaction.dialect === "sqlite" ? sqliteRowsAt(rows, at) : Math.floor(MAX_PARAMETERS / columns.length);
    const some = rows.slice(at, at + count);
    const sql = `INSERT INTO ${table} (${columns.join(",")}) VALUES ${Array<string>(some.length).fill(tuple).join(",")} ${tail}`;
    await transaction.execute(sql, ([] as SqlValue[]).concat(...some));
    at += some.length;
  }
}

/** Text for a plain column. PostgreSQL holds neither NUL nor half a surrogate pair; JSON columns escape both. */
export function storable(text: string): string {
  return text.toWellFormed().replaceAll("\0", "\uFFFD");
}
