import { ConflictError } from "@/core/errors";
import { IDEMPOTENCY_HEADER } from "@/core/idempotency";
import type { Reader, Transaction } from "./database";
import type { KeyedRequest } from "./generated/sqlite/client";
import type { Store } from "./store";

// Plain SQL, since every step of a training comes through here, and Prisma took several times as long.

const KEPT_MS = 7 * 24 * 3600_000;

/** A request, and the try of it that is doing the work. */
export type Holding = Pick<KeyedRequest, "id" | "holder">;
type Known = Pick<KeyedRequest, "fingerprint" | "holder" | "made" | "reply">;

/** `key` is as the caller gave it, and `fingerprint` stands for all that was asked. */
export type Keyed = Holding & Pick<KeyedRequest, "fingerprint"> & { key: string };

/** Throws if its key was used for another. */
export async function findRequest(reader: Reader, { id, fingerprint, key }: Keyed): Promise<Known | undefined> {
  const sql = "SELECT fingerprint, holder, made, reply FROM keyed_requests WHERE id = ? AND created_at >= ?";
  const [known] = await reader.query<Known>(sql, [id, Date.now() - KEPT_MS]);
  if (known && known.fingerprint !== fingerprint)
    throw new ConflictError(`${IDEMPOTENCY_HEADER}: "${key}" was used for another request. Give each its own key.`);
  return known;
}

/** The ids of what earlier tries have made, by name. */
export const madeIn = (known: Known | undefined): Record<string, string> =>
  JSON.parse(known?.made ?? "{}") as Record<string, string>;

/** Takes the request if it is new, or if its holder has been silent since `silentSince`. Returns it either way. */
export async function claimRequest(
  transaction: Transaction,
  request: Keyed,
  silentSince = Number.MAX_SAFE_INTEGER,
): Promise<Known | undefined> {
  const now = Date.now();
  await transaction.execute("DELETE FROM keyed_requests WHERE created_at < ?", [now - KEPT_MS]);
  await transaction.execute(
    `INSERT INTO keyed_requests AS known (id, fingerprint, holder, heartbeat_at, made, created_at)
     VALUES (?, ?, ?, ?, '{}', ?)
     ON CONFLICT (id) DO UPDATE SET holder = excluded.holder, heartbeat_at = excluded.heartbeat_at
     WHERE known.fingerprint = excluded.fingerprint AND known.reply IS NULL AND known.heartbeat_at < ?`,
    [request.id, request.fingerprint, request.holder, now, now, silentSince],
  );
  return findRequest(transaction, request);
}

/**
 * Lets a transaction commit only while this try holds the request, so that one which was taken for dead cannot wake
 * and do what its repeat has done. `made` is stored with it.
 */
export async function requireHolding({ execute }: Transaction, { id, holder }: Holding, made?: string): Promise<void> {
  const sql = "UPDATE keyed_requests SET made = COALESCE(?, made) WHERE id = ? AND holder = ?";
  if ((await execute(sql, [made ?? null, id, holder])) === 0)
    throw new ConflictError("A repeat of this request has taken it over. Send it again for the reply.");
}

export function saveMade(store: Store, holding: Holding, made: string): Promise<void> {
  return store.write((transaction) => requireHolding(transaction, holding, made));
}

/** Does nothing if another call has taken the request over. */
export async function updateRequest(
  store: Store,
  { id, holder }: Holding,
  { heartbeatAt, reply }: Partial<Pick<KeyedRequest, "heartbeatAt" | "reply">>,
): Promise<void> {
  const sql = `UPDATE keyed_requests SET heartbeat_at = COALESCE(?, heartbeat_at), reply = COALESCE(?, reply)
    WHERE id = ? AND holder = ?`;
  await store.write(({ execute }) => execute(sql, [heartbeatAt ?? null, reply ?? null, id, holder]));
}

export async function forgetRequest(store: Store, where: Holding): Promise<void> {
  await store.write(({ prisma }) => prisma.keyedRequest.deleteMany({ where }));
}
