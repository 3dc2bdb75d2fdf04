import type { AuditPage } from "@/core/accounts";
import type { Caller } from "@/core/caller";
import { newId } from "@/server/system/ids";
import { storable, type Transaction } from "./database";
import type { Store } from "./store";

export type Actor = Pick<Caller, "name" | "origin">;

/** The part of `Services` that a change needs in order to be logged. */
export type Asked = { store: Store; caller: Actor };

/** Keeps the entries of one millisecond in order. */
let written = 0;

export async function auditIn({ prisma }: Transaction, by: Actor, action: string, subject: string): Promise<void> {
  // No user's name starts with a bracket.
  const actor = by.name || (by.origin.kind === "local" ? "(terminal)" : "(operator)");
  const id = String(written++).padStart(9, "0") + newId();
  await prisma.auditEntry.create({ data: { id, actor, action, subject: storable(subject), createdAt: Date.now() } });
}

/** Logs a deletion or a change of access that has been made, as in "deleted the agent", "solver". */
export function audit({ store, caller }: Asked, action: string, subject: string): Promise<void> {
  return store.write((transaction) => auditIn(transaction, caller, action, subject));
}

/** Logs `change` once it has succeeded, and gives its result. */
export async function audited<Result>(
  asked: Asked,
  action: string,
  subject: string,
  change: Promise<Result>,
): Promise<Result> {
  const result = await change;
  await audit(asked, action, subject);
  return result;
}

/** Newest first. */
export async function readAudit({ prisma }: Store, page: { limit: number; offset: number }): Promise<AuditPage> {
  const orderBy = [{ createdAt: "desc" as const }, { id: "desc" as const }];
  const rows = await prisma.auditEntry.findMany({ orderBy, take: page.limit, skip: page.offset });
  return { items: rows.map(({ createdAt: at, ...row }) => ({ ...row, at })), total: await prisma.auditEntry.count() };
}
