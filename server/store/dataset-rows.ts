import { setImmediate as nextTurn } from "node:timers/promises";
import { inPages } from "@/core/lists";
import { insertRows, type Transaction } from "./database";
import type { Store } from "./store";
import { cutShort } from "./whole-reads";

export interface RowJson {
  /** Its place among all the rows that the dataset has ever had. */
  position: number;
  json: string;
}

export interface StoredRow extends RowJson {
  /** Counts from 0 in its version. */
  row: number;
}

const PAGE_ROWS = 1000;
const PAGE_BYTES = 2 ** 22;
const IN_VERSION = "dataset_id = ? AND added_in <= ? AND (removed_in IS NULL OR removed_in > ?)";

export function insertDatasetRows(
  transaction: Transaction,
  id: string,
  version: number,
  rows: readonly RowJson[],
): Promise<void> {
  const values = rows.map(({ position, json }) => [id, position, version, json.length, json]);
  return insertRows(transaction, "dataset_rows", ["dataset_id", "position", "added_in", "bytes", "data"], values);
}

export function appendToDraft(store: Store, id: string, rows: readonly RowJson[]): Promise<void> {
  return store.write(async (transaction) => {
    await insertDatasetRows(transaction, id, 1, rows);
    await transaction.prisma.dataset.updateMany({ where: { id }, data: { updatedAt: Date.now() } });
  });
}

/** Ends the rows at these positions with the version before this one. */
export async function retireRows(
  { prisma }: Transaction,
  id: string,
  version: number,
  positions: readonly number[],
): Promise<void> {
  for (const some of inPages(positions, 500)) {
    const where = { datasetId: id, position: { in: some }, removedIn: null };
    await prisma.datasetRow.updateMany({ where, data: { removedIn: version } });
  }
}

export async function nextPosition(store: Store, id: string): Promise<number> {
  const { _max } = await store.prisma.datasetRow.aggregate({ where: { datasetId: id }, _max: { position: true } });
  return (_max.position ?? -1) + 1;
}

/** A version's rows in order, from the `first` on, a few megabytes at a time. It gives all of them, or throws. */
export async function* scanRows(store: Store, id: string, version: number, first = 0): AsyncGenerator<StoredRow> {
  const scope = [id, version, version];
  const expected = await store.prisma.datasetVersion.findFirst({ where: { datasetId: id, version } });
  if (!expected) throw cutShort("The dataset");
  for (let [row, after] = [first, -1]; ; await nextTurn()) {
    const sizes = await store.query<{ position: number; bytes: number }>(
      `SELECT position, bytes FROM dataset_rows WHERE ${IN_VERSION} AND position > ? ORDER BY position LIMIT ${PAGE_ROWS} OFFSET ?`,
      [...scope, after, after < 0 ? first : 0],
    );
    let bytes = 0;
    const last = sizes.find((size) => (bytes += size.bytes) > PAGE_BYTES) ?? sizes.at(-1);
    if (!last && row < expected.rowCount) throw cutShort("The dataset");
    if (!last) return;
    const page = await store.query<RowJson>(
      `SELECT position, data AS json FROM dataset_rows WHERE ${IN_VERSION} AND position BETWEEN ? AND ? ORDER BY position`,
      [...scope, sizes[0]?.position ?? 0, last.position],
    );
    for (const { position, json } of page) yield { row: row++, position, json };
    after = last.position;
  }
}

/** The row that a version has at a position, if it has one. */
export async function rowAtPosition(
  store: Store,
  id: string,
  version: number,
  position: number,
): Promise<StoredRow | undefined> {
  const inVersion = {
    datasetId: id,
    addedIn: { lte: version },
    OR: [{ removedIn: null }, { removedIn: { gt: version } }],
  };
  const found = await store.prisma.datasetRow.findFirst({ where: { ...inVersion, position } });
  const row = await store.prisma.datasetRow.count({ where: { ...inVersion, position: { lt: position } } });
  return found ? { position, json: found.data, row } : undefined;
}

/** Deletes in steps, so that other writers and requests get their turn. */
export async function deleteRows(store: Store, id: string): Promise<void> {
  const step = 5 * PAGE_ROWS;
  for (let end = await nextPosition(store, id); end > 0; end -= step) {
    const where = { datasetId: id, position: { gte: end - step } };
    await store.write(({ prisma }) => prisma.datasetRow.deleteMany({ where }));
    await nextTurn();
  }
}
