import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "@/core/errors";
import { IDEMPOTENCY_HEADER, idempotencyKeySchema } from "@/core/idempotency";
import { stableJson } from "@/core/json";
import { parseInput } from "@/core/parse-input";
import {
  claimRequest,
  forgetRequest,
  type Holding,
  type Keyed,
  madeIn,
  requireHolding,
  saveMade,
  updateRequest,
} from "@/server/store/keyed-requests";
import { findRun } from "@/server/store/runs";
import { newId } from "@/server/system/ids";
import { HEARTBEAT_MS, HEARTBEAT_TIMEOUT_MS } from "../supervisor/liveness";
import type { MadeIds, Services } from "./services";

type Asking = Pick<Services, "store" | "caller" | "idempotencyKey" | "made">;

const LONGEST_WAIT_MS = 1000;

const hashOf = (value: unknown): string => createHash("sha256").update(stableJson(value)).digest("hex");

/** This try of a request, if it came with an idempotency key. */
export function keyedOf({ caller, idempotencyKey }: Asking, request: unknown): Keyed | undefined {
  if (idempotencyKey === undefined) return undefined;
  const key = parseInput(idempotencyKeySchema, idempotencyKey, IDEMPOTENCY_HEADER);
  return { key, id: hashOf([caller.name, key]), holder: newId(), fingerprint: hashOf(request) };
}

/**
 * Does `work` once for each idempotency key, across servers and restarts. A repeat waits for the first and gets its
 * reply, which must be JSON and hold no secret. `request` is all that was asked. Without a key, it just does the work.
 */
export async function once<Given extends Asking, Reply>(
  services: Given,
  request: unknown,
  work: (services: Given) => Promise<Reply>,
): Promise<Reply> {
  const mine = keyedOf(services, request);
  if (!mine) return work(services);
  for (let wait = 25; ; wait = Math.min(wait * 2, LONGEST_WAIT_MS)) {
    const silentSince = Date.now() - HEARTBEAT_TIMEOUT_MS;
    const known = await services.store.write((transaction) => claimRequest(transaction, mine, silentSince));
    if (known?.reply) return (JSON.parse(known.reply) as { reply: Reply }).reply;
    if (known?.holder === mine.holder)
      return asHolder(services, { id: mine.id, holder: mine.holder }, madeIn(known), work);
    await sleep(wait);
  }
}

async function asHolder<Given extends Asking, Reply>(
  services: Given,
  mine: Holding,
  ids: Record<string, string>,
  work: (services: Given) => Promise<Reply>,
): Promise<Reply> {
  const { store } = services;
  const isRepeat = Object.keys(ids).length > 0;
  const made: MadeIds = {
    holding: mine,
    earlier: (name) => ids[name],
    record(name, id, transaction) {
      const text = JSON.stringify(Object.assign(ids, { [name]: id }));
      return transaction ? requireHolding(transaction, mine, text) : saveMade(store, mine, text);
    },
  };
  // A beat that fails is made up for by the next.
  const beat = (): void => void updateRequest(store, mine, { heartbeatAt: Date.now() }).catch(() => undefined);
  const heartbeat = setInterval(beat, HEARTBEAT_MS);
  try {
    const reply = await work({ ...services, idempotencyKey: undefined, made }).finally(() => clearInterval(heartbeat));
    await updateRequest(store, mine, { reply: JSON.stringify({ reply }) });
    return reply;
  } catch (error) {
    // A first try that is refused has started nothing. After any other fault, a repeat goes on from what was made.
    const isUnused = error instanceof InputError && !isRepeat;
    await (isUnused ? forgetRequest(store, mine) : updateRequest(store, mine, { heartbeatAt: 0 }));
    throw error;
  }
}

/** Has `store` store a run under a new id, unless an earlier try of this request stored it and then broke off. */
export async function makeRun(
  services: Pick<Services, "store" | "made">,
  name: string,
  store: (fresh: { id: string; holding?: Holding }) => Promise<unknown>,
): Promise<string> {
  const earlier = services.made?.earlier(name);
  if (earlier !== undefined && (await findRun(services.store, earlier))) return earlier;
  const id = newId();
  await services.made?.record(name, id);
  await store({ id, holding: services.made?.holding });
  return id;
}
