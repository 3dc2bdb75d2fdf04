import { randomInt } from "node:crypto";
import { NotFoundError } from "@/core/errors";
import type { RunStatus } from "@/core/outcomes";
import { newId } from "@/server/system/ids";
import { configOf, frozenRunSchema, type RunKind, type RunRecord } from "@/core/run-record";
import { insertRows, placeholders, type Reader, storable, type Transaction } from "./database";
import { SEARCH_SLOTS } from "./full-text";
import type { Run } from "./generated/sqlite/client";
import { tallied } from "./run-tallies";
import { type Holding, requireHolding } from "./keyed-requests";
import type { Store } from "./store";

const COLUMNS = `id, name, kind, status, message, frozen, parent_id AS "parentId", sweep_id AS "sweepId", owner, author, intake,
  search_slot AS "searchSlot", tasks, total, ${tallied("revision")} AS revision,
  ${tallied("spent_tokens")} AS "spentTokens", ${tallied("spent_cost")} AS "spentCost",
  created_at AS "createdAt", started_at AS "startedAt", finished_at AS "finishedAt"`;

const LISTED_KINDS: readonly RunKind[] = ["run", "import", "rescore", "served", "traces", "training"];

function toRecord(row: Run): RunRecord {
  const frozen = frozenRunSchema.parse(JSON.parse(row.frozen));
  return { config: configOf(frozen), ...row, kind: row.kind as RunKind, status: row.status as RunStatus, frozen };
}

export interface NewRun extends Pick<RunRecord, "name" | "kind" | "status" | "frozen"> {
  id?: string;
  parentId?: string;
  sweepId?: string;
  owner?: string | null;
  /** The caller's name. */
  author?: string;
  tasks?: number;
  total?: number;
  /** The keyed request that it is for. */
  holding?: Holding;
}

async function freeSearchSlot(reader: Reader): Promise<number> {
  const slot = randomInt(1, SEARCH_SLOTS);
  return (await reader.query("SELECT 1 FROM runs WHERE search_slot = ?", [slot])).length > 0
    ? freeSearchSlot(reader)
    : slot;
}

export async function createRun(store: Store, { id = newId(), ...run }: NewRun): Promise<RunRecord> {
  const { kind, status, parentId = null, sweepId = null, owner = null, tasks = 0, total = 0 } = run;
  const now = Date.now();
  await store.write(async (transaction) => {
    if (run.holding) await requireHolding(transaction, run.holding);
    const row = {
      ...{ id, name: storable(run.name), kind, status, owner, tasks, total, author: run.author || null },
      ...{ parent_id: parentId, sweep_id: sweepId, created_at: now, finished_at: status === "finished" ? now : null },
      frozen: JSON.stringify(run.frozen),
      intake: kind === "training" ? "open" : null,
      search_slot: await freeSearchSlot(transaction),
    };
    await insertRows(transaction, "runs", Object.keys(row), [Object.values(row)]);
  });
  return getRun(store, id);
}

export async function findRun(store: Store, id: string): Promise<RunRecord | undefined> {
  const [row] = await store.query<Run>(`SELECT ${COLUMNS} FROM runs WHERE id = ?`, [storable(id)]);
  return row && toRecord(row);
}

export async function getRun(store: Store, id: string): Promise<RunRecord> {
  const run = await findRun(store, id);
  if (!run) throw new NotFoundError(`No run has the id "${id}". \`rollgraph runs\` lists them.`);
  return run;
}

type RunTitle = Pick<RunRecord, "id" | "name" | "kind">;

/** By id, without the cost of reading each run's whole record. Deleted runs are left out. */
export async function runTitles({ prisma }: Store, ids: string[]): Promise<Map<string, RunTitle>> {
  const rows = await prisma.run.findMany({ where: { id: { in: ids } }, select: { id: true, name: true, kind: true } });
  return new Map(rows.map((run) => [run.id, run as RunTitle]));
}

export interface RunQuery {
  /** By default, the kinds that the list of runs shows. */
  kinds?: readonly RunKind[];
  parentId?: string;
  sweepId?: string;
  limit?: number;
  offset?: number;
}

/** Newest first. */
export async function listRuns(store: Store, query: RunQuery = {}): Promise<RunRecord[]> {
  const { kinds = LISTED_KINDS, parentId, sweepId, limit = 2 ** 31 - 1, offset = 0 } = query;
  const given = [parentId, sweepId].filter((id) => id !== undefined).map(storable);
  const rows = await store.query<Run>(
    `SELECT ${COLUMNS} FROM runs WHERE kind IN (${placeholders(kinds.length) || "NULL"})
     ${parentId === undefined ? "" : "AND parent_id = ?"} ${sweepId === undefined ? "" : "AND sweep_id = ?"}
     ORDER BY created_at DESC, id LIMIT ? OFFSET ?`,
    [...kinds, ...given, limit, offset],
  );
  return rows.map(toRecord);
}

/** Adds a warning that the run does not have yet. */
export async function addRunWarning(store: Store, id: string, warning: string): Promise<void> {
  await store.write(async ({ prisma }) => {
    const row = await prisma.run.findUnique({ where: { id } });
    const frozen = row && toRecord(row).frozen;
    if (!row || !frozen || frozen.warnings.includes(warning)) return;
    await prisma.run.updateMany({
      where: { id, frozen: row.frozen },
      data: {
        frozen: JSON.stringify({ ...frozen, warnings: [...frozen.warnings, warning] }),
        revision: { increment: 1 },
      },
    });
  });
}

/** In the order of their launch. */
export async function sweepRuns(store: Store, sweepId: string): Promise<RunRecord[]> {
  const runs = await listRuns(store, { sweepId });
  if (runs.length === 0) throw new NotFoundError(`No sweep has the id "${sweepId}", or its runs have been deleted.`);
  return runs.reverse();
}

export type RunChange = Partial<Pick<RunRecord, "name" | "kind" | "status" | "message" | "frozen">>;

export async function updateRun(
  store: Store,
  id: string,
  { name, kind, status, message, frozen }: RunChange,
): Promise<void> {
  const data = {
    name: name && storable(name),
    kind,
    status,
    message: message && storable(message),
    frozen: frozen && JSON.stringify(frozen),
    finishedAt: status === "finished" ? Date.now() : undefined,
    revision: { increment: 1 },
  };
  await store.write(({ prisma }) => prisma.run.updateMany({ where: { id }, data }));
}

/** Takes the run's row, so that notes and queues are written in turn, and never outlive its deletion. */
export async function holdRun({ prisma }: Transaction, runId: string): Promise<void> {
  const hold = { where: { id: storable(runId) }, data: { revision: { increment: 0 } } };
  if ((await prisma.run.updateMany(hold)).count === 0) throw new NotFoundError(`No run has the id "${runId}".`);
}
