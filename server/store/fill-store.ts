import { mkdirSync } from "node:fs";
import { ConflictError } from "@/core/errors";
import { inPages } from "@/core/lists";
import { insertRows, type SqlValue, storable, type Transaction } from "./database";
import { indexText } from "./full-text";
import { releaseIn } from "./leases";
import { appliedMigrations, migrate, MIGRATIONS_FOLDER, pendingAfter } from "./migrate";
import { listActiveRuns, markPaused } from "./run-transitions";
import { connect, type Store } from "./store";
import { type StoreLocation } from "@/server/system/store-location";
import { quoted, type TableShape, tableShapes } from "./table-shapes";
import { readTrajectories } from "./trajectory-records";
import { searchableText } from "./write-results";

const INDEXED_AT_ONCE = 100;
const noCopy = (): void => undefined;

export interface RowBatch {
  table: TableShape;
  rows: SqlValue[][];
}

export interface StoreContent {
  /** The migrations that the rows were written under. */
  migrations: readonly string[];
  batches: AsyncIterable<RowBatch>;
}

type JoinedStore = Store & Transaction;

/** A store whose writes all join one transaction. */
function within(transaction: Transaction, home: string): JoinedStore {
  const done = (): Promise<void> => Promise.resolve();
  return { ...transaction, home, write: (work) => work(transaction), reclaimSpace: done, close: done };
}

/** An empty store may have later tables than the rows need, so it starts again from nothing. */
async function dropEmptyStore(store: JoinedStore, folder: string): Promise<void> {
  const applied = await appliedMigrations(store);
  pendingAfter(applied, folder);
  if (applied.length === 0) return;
  const names = tableShapes(applied, folder).map(({ name }) => name);
  const refuseRows = async (): Promise<void> => {
    for (const name of names) {
      if ((await store.query(`SELECT 1 AS found FROM ${quoted(name)} LIMIT 1`)).length === 0) continue;
      throw new ConflictError(
        `The store is not empty (it has rows in ${name}), and was left untouched. Point ROLLGRAPH_HOME at a new folder, or DATABASE_URL at a new database, and restore before starting a server on it.`,
      );
    }
  };
  await refuseRows();
  if (store.dialect === "postgresql") {
    // Only now, so that a store in use is never held up; and a row may have come meanwhile.
    await store.execute(`LOCK TABLE ${names.map(quoted).join(",")}`);
    await refuseRows();
  }
  for (const name of [...names, "search_index", "migrations"]) await store.execute(`DROP TABLE ${quoted(name)}`);
}

function insertBatch(store: JoinedStore, { table, rows }: RowBatch): Promise<void> {
  const fit = (value: SqlValue): SqlValue => (typeof value === "string" ? storable(value) : value);
  const columns = table.columns.map(({ name }) => quoted(name));
  return insertRows(
    store,
    quoted(table.name),
    columns,
    store.dialect === "sqlite" ? rows : rows.map((row) => row.map(fit)),
  );
}

/** Neither database's index can be read by the other, so it is made again from the logs. */
async function rebuildSearchIndex(store: JoinedStore): Promise<void> {
  for (const run of await store.prisma.run.findMany({ select: { id: true, searchSlot: true } })) {
    const ended = await store.prisma.outcome.findMany({ where: { runId: run.id }, select: { ordinal: true } });
    for (const some of inPages(ended, INDEXED_AT_ONCE)) {
      const ordinals = some.map(({ ordinal }) => ordinal);
      const trajectories = await readTrajectories(store, run.id, ordinals);
      const entries = trajectories.map((each) => ({ ordinal: each.ordinal, text: searchableText(each) }));
      await indexText(store, run.searchSlot, entries);
    }
  }
}

/** The processes that were at work belong to the other store, where they may still be spending money on the same runs. */
async function stopWork(store: JoinedStore): Promise<string[]> {
  const active = await listActiveRuns(store);
  for (const { id } of active) await markPaused(store, id, "It was restored from a backup. Resume it to go on.");
  for (const { id } of await store.prisma.run.findMany({ select: { id: true } })) await releaseIn(store, id);
  await store.prisma.worker.deleteMany();
  return active.map(({ id }) => id);
}

/**
 * Fills an empty store, all or nothing. The rows go into the tables of their own time, and later migrations then run
 * over them as in an upgrade. Returns the runs that were going, which are now paused.
 */
export async function fillStore(
  location: StoreLocation,
  { migrations, batches }: StoreContent,
  folder = MIGRATIONS_FOLDER,
): Promise<string[]> {
  mkdirSync(location.home, { recursive: true, mode: 0o700 });
  const [database] = await connect(location);
  const filling = database.write(async (transaction) => {
    const store = within(transaction, location.home);
    await dropEmptyStore(store, folder);
    await migrate(store, noCopy, folder, migrations.at(-1));
    for await (const batch of batches) await insertBatch(store, batch);
    await migrate(store, noCopy, folder);
    if (store.dialect === "postgresql") await store.execute("ANALYZE trajectories, outcomes, tasks, event_chunks");
    await rebuildSearchIndex(store);
    return stopWork(store);
  });
  return filling.finally(() => database.close());
}
