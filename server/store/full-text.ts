import { type Dialect, placeholders, type SqlValue, storable, type Transaction } from "./database";

// Search is FTS5 on SQLite, tsvector on PostgreSQL.

/** An entry's key is its run's search slot times this, plus its ordinal, so that a run is one range of keys. */
export const KEYS_PER_RUN = 2 ** 24;
export const SEARCH_SLOTS = 2 ** 28;

// A tsvector holds at most 1 MiB.
const POSTGRESQL_MAX_CHARS = 200_000;
const WORD = /[\p{L}\p{N}\p{M}]+/gu;

export interface SearchEntry {
  ordinal: number;
  text: string;
}

export interface SqlFragment {
  sql: string;
  parameters: SqlValue[];
}

const wordsOf = (text: string): string[] => text.match(WORD) ?? [];

export async function indexText(
  transaction: Transaction,
  slot: number,
  entries: readonly SearchEntry[],
): Promise<void> {
  const keyOf = (entry: SearchEntry): number => slot * KEYS_PER_RUN + entry.ordinal;
  if (transaction.dialect === "sqlite") {
    // One by one, since FTS5 writes a segment before each statement of several rows, which takes up to 70% longer.
    for (const entry of entries)
      await transaction.execute("INSERT INTO search_index (rowid, body) VALUES (?, ?)", [
        keyOf(entry),
        storable(entry.text),
      ]);
    return;
  }
  if (entries.length === 0) return;
  // PostgreSQL's parser keeps paths and decimals whole; splitting first makes both databases find the same words.
  const values = entries.flatMap((entry) => [
    keyOf(entry),
    wordsOf(entry.text.slice(0, POSTGRESQL_MAX_CHARS)).join(" "),
  ]);
  const tuples = entries.map(() => "(?, to_tsvector('simple', ?))").join(",");
  await transaction.execute(`INSERT INTO search_index (rowid, body) VALUES ${tuples}`, values);
}

/** Removes up to `limit` of a run's entries, and returns how many. */
export function unindexSome(transaction: Transaction, slot: number, limit: number): Promise<number> {
  const first = slot * KEYS_PER_RUN;
  return transaction.execute(
    `DELETE FROM search_index WHERE rowid IN
     (SELECT rowid FROM search_index WHERE rowid >= ${first} AND rowid < ${first + KEYS_PER_RUN} LIMIT ${limit})`,
  );
}

export async function unindex(transaction: Transaction, slot: number, ordinals: readonly number[]): Promise<void> {
  const first = slot * KEYS_PER_RUN;
  if (ordinals.length > 0) {
    const keys = ordinals.map((ordinal) => first + ordinal);
    await transaction.execute(`DELETE FROM search_index WHERE rowid IN (${placeholders(keys.length)})`, keys);
  }
}

/** A subquery for the ordinals of a run's trajectories that hold every word; "quoted words" must be adjacent. */
export function matchingOrdinals(
  dialect: Dialect,
  slot: number,
  search: string,
  [from, end] = [0, KEYS_PER_RUN],
): SqlFragment {
  const terms = [...search.matchAll(/"([^"]*)"|\S+/g)].map(([whole, quoted]) => wordsOf(quoted ?? whole));
  const phrases = terms.filter((words) => words.length > 0);
  const first = slot * KEYS_PER_RUN;
  const inRun = `SELECT rowid - ${first} FROM search_index WHERE rowid >= ${first + from} AND rowid < ${first + end}`;
  if (phrases.length === 0) return { sql: `${inRun} AND 1 = 0`, parameters: [] };
  if (dialect === "sqlite") {
    return { sql: `${inRun} AND body MATCH ?`, parameters: [phrases.map((words) => `"${words.join(" ")}"`).join(" ")] };
  }
  const query = phrases.map((words) => `(${words.map((word) => `'${word}'`).join(" <-> ")})`).join(" & ");
  return { sql: `${inRun} AND body @@ to_tsquery('simple', ?)`, parameters: [query] };
}
