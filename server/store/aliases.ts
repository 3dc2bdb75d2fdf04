import { type AliasEntry, aliasGateSchema } from "@/core/alias";
import { ConflictError, NotFoundError } from "@/core/errors";
import { groupedBy } from "@/core/lists";
import { storable } from "./database";
import type { Store } from "./store";

export const aliasChanged = (alias: string): ConflictError =>
  new ConflictError(`The alias ${alias} was changed elsewhere since you read it, so nothing was changed.`);

/** The history of each of an agent's aliases, newest first. */
export async function readAliasEntries(store: Store, agentId: string): Promise<Map<string, AliasEntry[]>> {
  const rows = await store.prisma.aliasEntry.findMany({
    where: { agentId },
    orderBy: [{ alias: "asc" }, { revision: "desc" }],
  });
  return groupedBy(
    rows,
    (row) => row.alias,
    ({ revision, action, version, gate, runId, note, author, createdAt }): AliasEntry => ({
      ...{ revision, version, note, author, run_id: runId, created_at: createdAt },
      action: action as AliasEntry["action"],
      gate: gate === null ? null : aliasGateSchema.parse(JSON.parse(gate)),
    }),
  );
}

/** The version that an alias names now. It is read for each served request, so it skips the history. */
export async function findAliasVersion(store: Store, agentId: string, alias: string): Promise<number | undefined> {
  const where = { agentId, alias: storable(alias) };
  return (await store.prisma.aliasEntry.findFirst({ where, orderBy: { revision: "desc" } }))?.version ?? undefined;
}

/** Adds the entry, unless another has taken its revision. */
export function appendAliasEntry(store: Store, agentId: string, alias: string, entry: AliasEntry): Promise<void> {
  const { revision, action, version, gate, run_id: runId, note, author, created_at: createdAt } = entry;
  const key = { agentId, alias, revision };
  return store.write(async ({ prisma }) => {
    // In PostgreSQL this locks the agent's row, so that it is not deleted meanwhile and entries are added in turn.
    const held = await prisma.agent.updateMany({ where: { id: agentId }, data: { revision: { increment: 0 } } });
    if (held.count === 0) throw new NotFoundError("This agent was deleted.");
    if ((await prisma.aliasEntry.count({ where: key })) > 0) throw aliasChanged(alias);
    const texts = { gate: gate && JSON.stringify(gate), note: storable(note) };
    await prisma.aliasEntry.create({ data: { ...key, ...texts, action, version, runId, author, createdAt } });
  });
}
