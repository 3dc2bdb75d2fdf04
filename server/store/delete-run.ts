import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import { ownerIsDead, ownerTag } from "@/agents/sandbox/base/owner";
import { releaseBlobs } from "./blobs";
import type { Dialect, Transaction } from "./database";
import { unindexSome } from "./full-text";
import { deleteQueuesOf } from "./queues";
import { lockRun } from "./run-locks";
import { findRun, listRuns } from "./runs";
import { deleteSetting, readSettingsUnder, writeSetting } from "./settings";
import type { Store } from "./store";
import { isDiskFull } from "./store-faults";

// A run's rows are written before the run itself and deleted after it, in many short transactions. A marker names
// such rows meanwhile, so that a crash cannot strand them.
const LOOSE_ROWS = "loose-rows:";
/** For the work of a process on another machine, which cannot be seen to have died. */
export const ABANDONED_AFTER_MS = 6 * 3600_000;
const ROWS_AT_ONCE = 500;
/** The message of a run that is paused only so that its runners leave it. */
export const BEING_DELETED = "It was stopped to be deleted.";

const TABLES_WITH_RUN_ID: Record<Dialect, string> = {
  sqlite: `SELECT m.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type = 'table' AND c.name = 'run_id'`,
  postgresql: `SELECT table_name::text AS name FROM information_schema.columns
    WHERE table_schema = current_schema() AND column_name = 'run_id'`,
};
const ROW_ADDRESS: Record<Dialect, string> = { sqlite: "rowid", postgresql: "ctid" };

const markerSchema = z.object({
  at: z.number(),
  owner: z.string().default(""),
  /** Of a run that is being deleted. */
  search_slot: z.number().optional(),
  /** An import fills a run that nothing lists, of kind `trial`, and changes its kind at the end. */
  is_import: z.boolean().optional(),
});
type Marker = z.output<typeof markerSchema>;

export function markLooseRows(
  store: Store,
  runId: string,
  facts: Pick<Marker, "search_slot" | "is_import"> = {},
): Promise<void> {
  return writeSetting(store, LOOSE_ROWS + runId, { at: Date.now(), owner: ownerTag(), ...facts });
}

export function unmarkLooseRows(store: Store, runId: string): Promise<void> {
  return deleteSetting(store, LOOSE_ROWS + runId);
}

/** Deleting takes room too, so on a full disk it goes in smaller steps, and gives back what each has freed. */
async function deleteInSteps(
  store: Store,
  deleteSome: (transaction: Transaction, limit: number) => Promise<number>,
): Promise<void> {
  for (let limit = ROWS_AT_ONCE; ; await nextTurn()) {
    try {
      if ((await store.write((transaction) => deleteSome(transaction, limit))) < limit) return;
    } catch (error) {
      if (!isDiskFull(error) || limit === 1) throw error;
      limit = Math.ceil(limit / 4);
    }
    if (limit < ROWS_AT_ONCE) await store.reclaimSpace();
  }
}

/** Deletes the run's rows from every table that has a `run_id`, so that a new table needs no change here. */
export async function deleteLooseRows(store: Store, runId: string, searchSlot?: number): Promise<void> {
  const address = ROW_ADDRESS[store.dialect];
  for (const { name } of await store.query<{ name: string }>(TABLES_WITH_RUN_ID[store.dialect])) {
    const sql = `DELETE FROM ${name} WHERE ${address} IN (SELECT ${address} FROM ${name} WHERE run_id = ? LIMIT ?)`;
    await deleteInSteps(store, (transaction, limit) => transaction.execute(sql, [runId, limit]));
  }
  await releaseBlobs(store, runId);
  // Last, since the index grows before it shrinks.
  if (searchSlot !== undefined)
    await deleteInSteps(store, (transaction, limit) => unindexSome(transaction, searchSlot, limit));
  await unmarkLooseRows(store, runId);
}

/** Undoes the launches and imports, and finishes the deletions, of processes that died. Returns how many. */
export async function deleteAbandonedRows(store: Store): Promise<number> {
  let count = 0;
  for (const [runId, value] of await readSettingsUnder(store, LOOSE_ROWS)) {
    const marker = markerSchema.parse(typeof value === "number" ? { at: value } : value);
    if (!ownerIsDead(marker.owner) && Date.now() - marker.at < ABANDONED_AFTER_MS) continue;
    const run = await findRun(store, runId);
    if (!run) await deleteLooseRows(store, runId, marker.search_slot);
    else if (marker.is_import && run.kind === "trial") await deleteRun(store, runId);
    else await unmarkLooseRows(store, runId);
    count++;
  }
  return count;
}

/** Deletes a run with its forks and scoring jobs. `Store.reclaimSpace` then gives the space back. */
export async function deleteRun(store: Store, runId: string): Promise<void> {
  const run = await findRun(store, runId);
  if (!run) return;
  for (const child of await listRuns(store, { kinds: ["fork", "scoring"], parentId: runId }))
    await deleteRun(store, child.id);
  await markLooseRows(store, runId, { search_slot: run.searchSlot });
  await store.write(async (transaction) => {
    await lockRun(transaction, runId);
    await transaction.prisma.run.deleteMany({ where: { id: runId } });
    await deleteQueuesOf(transaction, runId);
  });
  await deleteLooseRows(store, runId, run.searchSlot);
}
