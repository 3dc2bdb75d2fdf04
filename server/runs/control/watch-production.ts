import { InputError, messageOf } from "@/core/errors";
import {
  changeRule,
  leaseRule,
  nextToScore,
  reachedRuleCap,
  readRules,
  type StoredRule,
} from "@/server/store/score-rules";
import { log } from "@/server/system/log";
import { repeat } from "@/server/system/repeat";
import { assembleTraces, expireTraces } from "../production/incoming-traces";
import type { Services } from "./services";

const EVERY_MS = { traces: 400, rules: 2000, expiry: 60_000 };
const LEASE_MS = 30_000;

async function takeTurn({ store, hosts }: Services, rule: StoredRule, signal: AbortSignal): Promise<void> {
  if (rule.message !== null || reachedRuleCap(rule) !== null || (await nextToScore(store, rule, 1)).length === 0)
    return;
  if (!(await leaseRule(store, rule, Date.now() + LEASE_MS))) return;
  const renew = (): void => void changeRule(store, rule, { leasedUntil: Date.now() + LEASE_MS }).catch(() => undefined);
  const renewing = setInterval(renew, LEASE_MS / 3);
  try {
    const { runId, name, createdAt } = rule;
    await hosts.call(rule.recipe.origin, "applyRule", { runId, name, createdAt }, { signal });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    await changeRule(store, rule, { message: error.message });
  } finally {
    clearInterval(renewing);
    await changeRule(store, rule, { leasedUntil: 0 });
  }
}

/** A server's standing work: putting traces together, applying rules and expiring. Returns a way to stop it. */
export function watchProduction(services: Services): () => Promise<void> {
  const { store } = services;
  const stop = new AbortController();
  const { signal } = stop;
  const warn = (error: unknown): void =>
    void (signal.aborted || log.warn({ cause: messageOf(error) }, "work on live traffic will be tried again"));

  // A slow judge holds up only its own rule.
  const turns = new Map<string, Promise<unknown>>();
  async function startTurns(): Promise<void> {
    for (const rule of await readRules(store)) {
      const key = `${rule.runId} ${rule.name}`;
      if (turns.has(key)) continue;
      const turn = takeTurn(services, rule, signal).catch(warn);
      turns.set(
        key,
        turn.finally(() => turns.delete(key)),
      );
    }
  }
  const loops = [
    repeat(EVERY_MS.traces, signal, () => assembleTraces(store, undefined, signal).catch(warn)),
    repeat(EVERY_MS.rules, signal, () => startTurns().catch(warn)),
    repeat(EVERY_MS.expiry, signal, () => expireTraces(store, Date.now(), signal).catch(warn)),
  ];
  return async () => {
    stop.abort();
    await Promise.all([...loops, ...turns.values()]);
  };
}
