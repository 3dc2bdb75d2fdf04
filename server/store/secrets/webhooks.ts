import { randomBytes } from "node:crypto";
import { ConflictError, NotFoundError } from "@/core/errors";
import { type AddedWebhook, type NewWebhook, type Webhook, webhookSchema } from "@/core/webhooks";
import { newId } from "@/server/system/ids";
import { type Asked, auditIn } from "../audit";
import { storable } from "../database";
import { countDeliveries, dropDeliveries } from "../deliveries";
import type { Webhook as WebhookRow } from "../generated/sqlite/client";
import { seal } from "./cipher";
import type { Store } from "../store";

export type SealedWebhook = Omit<WebhookRow, "events" | "createdAt">;

export async function addWebhook({ store, caller }: Asked, { name, url, events }: NewWebhook): Promise<AddedWebhook> {
  const [id, { origin, href }, secret] = [newId(), new URL(url), `whsec_${randomBytes(32).toString("base64")}`];
  const sealed = { url: seal(store.home, href, origin), secret: seal(store.home, secret, origin) };
  const create = { id, name, origin, ...sealed, events: JSON.stringify([...new Set(events)]), createdAt: Date.now() };
  await store.write(async (transaction) => {
    const standing = await transaction.prisma.webhook.upsert({ where: { name }, create, update: { name } });
    if (standing.id !== id) throw new ConflictError(`name: a webhook is already named "${name}".`);
    await auditIn(transaction, caller, "added the webhook", name);
  });
  return { id, name, secret };
}

export async function findWebhook(store: Store, id: string): Promise<SealedWebhook | undefined> {
  const sql = "SELECT id, name, origin, url, secret FROM webhooks WHERE id = ?";
  return (await store.query<SealedWebhook>(sql, [storable(id)]))[0];
}

export async function getWebhook(store: Store, id: string): Promise<SealedWebhook> {
  const webhook = await findWebhook(store, id);
  if (!webhook) throw new NotFoundError(`No webhook has the id "${id}".`);
  return webhook;
}

export async function removeWebhook({ store, caller }: Asked, id: string): Promise<void> {
  const { name } = await getWebhook(store, id);
  await store.write(async (transaction) => {
    await transaction.prisma.webhook.deleteMany({ where: { id } });
    await auditIn(transaction, caller, "deleted the webhook", name);
  });
  await dropDeliveries(store, id);
}

export async function listWebhooks(store: Store): Promise<Webhook[]> {
  const rows = await store.prisma.webhook.findMany({ orderBy: { createdAt: "asc" } });
  return Promise.all(
    rows.map(async ({ id, name, origin, events, createdAt }) => {
      const shown = { id, name, origin, events: JSON.parse(events) as unknown, created_at: createdAt };
      return webhookSchema.parse({ ...shown, ...(await countDeliveries(store, id)) });
    }),
  );
}
