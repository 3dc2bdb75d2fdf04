import { ConflictError, NotFoundError } from "@/core/errors";
import type { GraphConfig } from "@/core/graph-config";
import { groupedBy } from "@/core/lists";
import type { ModelConfig } from "@/core/model-config";
import { storable, type Transaction } from "./database";
import type { Agent as AgentRow, AgentVersion } from "./generated/sqlite/client";
import type { Store } from "./store";

export interface AgentRecord extends Omit<AgentRow, "draft" | "serving" | "createdAt"> {
  draft: GraphConfig;
  serving: ModelConfig | null;
}

export type VersionEntry = Omit<AgentVersion, "agentId" | "config">;

export interface VersionRecord extends VersionEntry {
  config: GraphConfig;
}

function toAgent({ id, name, draft, revision, serving, updatedAt }: AgentRow): AgentRecord {
  return { id, name, revision, updatedAt, draft: JSON.parse(draft), serving: JSON.parse(serving ?? "null") };
}

export async function listAgentRecords(store: Store): Promise<AgentRecord[]> {
  return (await store.prisma.agent.findMany({ orderBy: [{ updatedAt: "desc" }, { name: "asc" }] })).map(toAgent);
}

export async function findAgentRecord(store: Store, idOrName: string): Promise<AgentRecord | undefined> {
  const key = storable(idOrName);
  const rows = await store.prisma.agent.findMany({ where: { OR: [{ id: key }, { name: key }] } });
  const row = rows.find(({ id }) => id === key) ?? rows[0];
  return row && toAgent(row);
}

/** Whether another agent's draft or version, or a saved subgraph, holds the text. */
export async function isUsedBeyond({ prisma }: Store, agentId: string, text: string): Promise<boolean> {
  const holds = { contains: text };
  const counts = await Promise.all([
    prisma.agent.count({ where: { NOT: { id: agentId }, draft: holds } }),
    prisma.agentVersion.count({ where: { NOT: { agentId }, config: holds } }),
    prisma.subgraphVersion.count({ where: { definition: holds } }),
  ]);
  return counts.some((count) => count > 0);
}

/** Adds an agent under `name`. When that is taken, it goes under `name-2` and so on, or else yields to the one there. */
export function insertAgent(
  store: Store,
  { id, name, draft }: Pick<AgentRecord, "id" | "name" | "draft">,
  ifTaken: "number" | "yield" = "number",
): Promise<AgentRecord> {
  const now = Date.now();
  const fields = { id, draft: JSON.stringify(draft), createdAt: now, updatedAt: now };
  return store.write(async ({ prisma }) => {
    for (let count = 1; ; count++) {
      const where = { name: count === 1 ? name : `${name}-${count}` };
      const standing = await prisma.agent.upsert({ where, create: { ...fields, ...where }, update: where });
      if (standing.id === id || ifTaken === "yield") return toAgent(standing);
    }
  });
}

/** Changes the agent only if it is still at `revision`. In PostgreSQL this also locks its row until the commit. */
async function updateAt({ prisma }: Transaction, id: string, revision: number, data: Partial<AgentRow>): Promise<void> {
  const { count } = await prisma.agent.updateMany({ where: { id, revision }, data });
  if (count === 1) return;
  if ((await prisma.agent.count({ where: { id } })) === 0) throw new NotFoundError("This agent was deleted.");
  throw new ConflictError("This agent was changed elsewhere since you opened it, so nothing was overwritten.");
}

/** Replaces the draft that was read at `revision`, and returns the new revision. */
export async function replaceDraft(store: Store, id: string, revision: number, draft: GraphConfig): Promise<number> {
  const data = { draft: JSON.stringify(draft), revision: revision + 1, updatedAt: Date.now() };
  await store.write((transaction) => updateAt(transaction, id, revision, data));
  return data.revision;
}

export function setAgentName(store: Store, id: string, name: string): Promise<void> {
  return store.write(async ({ prisma }) => {
    const taken = await prisma.agent.count({ where: { name, NOT: { id } } });
    if (taken > 0) throw new ConflictError(`Another agent is named "${name}". Choose another name.`);
    await prisma.agent.updateMany({ where: { id }, data: { name, updatedAt: Date.now() } });
  });
}

export async function setAgentServing(store: Store, id: string, model: ModelConfig | null): Promise<void> {
  const serving = model && JSON.stringify(model);
  await store.write(({ prisma }) => prisma.agent.updateMany({ where: { id }, data: { serving } }));
}

export function removeAgent(store: Store, id: string): Promise<void> {
  return store.write(async ({ prisma }) => {
    await prisma.agent.deleteMany({ where: { id } });
    await prisma.agentVersion.deleteMany({ where: { agentId: id } });
    await prisma.aliasEntry.deleteMany({ where: { agentId: id } });
  });
}

/** Saves the draft at `revision` as the next version, unless the newest one has the same hash. */
export function appendVersion(
  store: Store,
  { id, revision }: Pick<AgentRecord, "id" | "revision">,
  { config, hash, note, author = null }: Pick<VersionRecord, "config" | "hash" | "note"> & { author?: string | null },
): Promise<{ version: number; created: boolean }> {
  return store.write(async (transaction) => {
    await updateAt(transaction, id, revision, { revision });
    const { agentVersion } = transaction.prisma;
    const newest = await agentVersion.findFirst({ where: { agentId: id }, orderBy: { version: "desc" } });
    if (newest?.hash === hash) return { version: newest.version, created: false };
    const version = (newest?.version ?? 0) + 1;
    await agentVersion.create({
      data: {
        agentId: id,
        version,
        config: JSON.stringify(config),
        hash,
        note: storable(note),
        author,
        createdAt: Date.now(),
      },
    });
    return { version, created: true };
  });
}

/** By agent id, newest first. */
export async function listVersionEntries(store: Store, agentId?: string): Promise<Map<string, VersionEntry[]>> {
  const rows = await store.prisma.agentVersion.findMany({
    where: { agentId },
    omit: { config: true },
    orderBy: { version: "desc" },
  });
  return groupedBy(
    rows,
    (row) => row.agentId,
    ({ agentId: _id, ...entry }) => entry,
  );
}

/** The given version, or else the newest. */
export async function findVersion(store: Store, agentId: string, version?: number): Promise<VersionRecord | undefined> {
  const row = await store.prisma.agentVersion.findFirst({ where: { agentId, version }, orderBy: { version: "desc" } });
  return row ? { ...row, config: JSON.parse(row.config) } : undefined;
}
