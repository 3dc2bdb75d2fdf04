import type { RunKind } from "@/core/run-record";
import { type Webhook, type WebhookEvent, webhookEventSchema } from "@/core/webhooks";
import { newId } from "@/server/system/ids";
import { storable, type Transaction } from "./database";
import type { Delivery as DeliveryRow } from "./generated/sqlite/client";
import type { Store } from "./store";

/** Other kinds are parts of some larger work, or have no end. */
const ANNOUNCED_KINDS: readonly RunKind[] = ["run", "rescore", "training"];
/** How long a try is left to the process that took it. It is well above a request's time limit. */
const LEASE_MS = 120_000;
const KEPT_MS = 7 * 24 * 3600_000;

/** `tries` includes this one. */
export type Delivery = Pick<DeliveryRow, "id" | "body" | "tries" | "createdAt"> & { event: WebhookEvent };

/** Call it in the transaction that makes the event happen, so that it is stored exactly when that is. */
export async function announce(
  { query, execute }: Transaction,
  event: Extract<WebhookEvent, { run_id: string }>,
): Promise<void> {
  for (const { id } of await query<{ id: string }>("SELECT id FROM webhooks WHERE events LIKE ?", [
    `%"${event.type}"%`,
  ])) {
    await execute("INSERT INTO deliveries (id, webhook_id, run_id, event, due_at, created_at) VALUES (?,?,?,?,?,?)", [
      ...[newId(20), id, event.run_id, JSON.stringify(event), Date.now(), Date.now()],
    ]);
  }
}

export async function announceEnd(
  transaction: Transaction,
  runId: string,
  status: "finished" | "cancelled",
): Promise<void> {
  const [run] = await transaction.query<{ kind: RunKind }>("SELECT kind FROM runs WHERE id = ?", [runId]);
  if (run && ANNOUNCED_KINDS.includes(run.kind))
    await announce(transaction, { type: "run.ended", run_id: runId, status });
}

const due = (onlyNew: boolean): string => `FROM deliveries WHERE due_at <= ?${onlyNew ? " AND tries = 0" : ""}`;

/** The ids of the webhooks that have something to be sent. `onlyNew` leaves out retries. */
export async function webhooksDue(store: Store, onlyNew: boolean): Promise<string[]> {
  const rows = await store.query<{ id: string }>(`SELECT DISTINCT webhook_id AS id ${due(onlyNew)}`, [Date.now()]);
  return rows.map(({ id }) => id);
}

/** Leases the delivery that has been due longest. Of several processes, one gets it. */
export async function claimDelivery(store: Store, webhookId: string, onlyNew: boolean): Promise<Delivery | undefined> {
  for (;;) {
    const [row] = await store.query<Omit<Delivery, "event"> & { event: string }>(
      `SELECT id, event, body, tries, created_at AS "createdAt" ${due(onlyNew)} AND webhook_id = ? ORDER BY due_at LIMIT 1`,
      [Date.now(), webhookId],
    );
    if (!row) return undefined;
    const take = "UPDATE deliveries SET tries = tries + 1, due_at = ? WHERE id = ? AND tries = ?";
    if ((await store.write(({ execute }) => execute(take, [Date.now() + LEASE_MS, row.id, row.tries]))) > 0)
      return { ...row, tries: row.tries + 1, event: webhookEventSchema.parse(JSON.parse(row.event)) };
  }
}

export async function keepBody(store: Store, id: string, body: string): Promise<void> {
  await store.write(({ execute }) => execute("UPDATE deliveries SET body = ? WHERE id = ?", [body, id]));
}

/** Records how a try went. With a null `dueAt` there will be no other. */
export function settleDelivery(
  store: Store,
  webhookId: string,
  { id, tries }: Delivery,
  { fault, dueAt }: { fault: string | null; dueAt: number | null },
): Promise<void> {
  return store.write(async ({ execute }) => {
    const outcome = [fault && storable(fault), dueAt, id, tries];
    await execute("UPDATE deliveries SET fault = ?, due_at = ? WHERE id = ? AND tries = ?", outcome);
    const old = [webhookId, Date.now() - KEPT_MS];
    await execute("DELETE FROM deliveries WHERE webhook_id = ? AND created_at < ? AND due_at IS NULL", old);
  });
}

export async function dropDeliveries(store: Store, webhookId: string): Promise<void> {
  await store.write(({ prisma }) => prisma.delivery.deleteMany({ where: { webhookId } }));
}

export async function countDeliveries(
  { prisma }: Store,
  webhookId: string,
): Promise<Pick<Webhook, "delivered" | "pending" | "given_up" | "fault">> {
  const where = { webhookId, OR: [{ createdAt: { gte: Date.now() - KEPT_MS } }, { dueAt: { not: null } }] };
  const faulty = { ...where, fault: { not: null } };
  return {
    pending: await prisma.delivery.count({ where: { ...where, dueAt: { not: null } } }),
    delivered: await prisma.delivery.count({ where: { ...where, dueAt: null, fault: null } }),
    given_up: await prisma.delivery.count({ where: { ...faulty, dueAt: null } }),
    fault: (await prisma.delivery.findFirst({ where: faulty, orderBy: { createdAt: "desc" } }))?.fault ?? null,
  };
}
