import type { ModelConfig } from "@/core/model-config";
import type { Origin } from "@/core/origin";
import type { RewardBlock } from "@/core/run-config";
import { giveWay } from "@/server/system/give-way";
import { storable } from "./database";
import type { ScoreRule } from "./generated/sqlite/client";
import { lockRun } from "./run-locks";
import type { Spent } from "./run-tallies";
import { type AttemptVerdict, insertVerdicts } from "./scores";
import type { Store } from "./store";

/** What decides a rule's verdicts. */
export interface Recipe {
  origin: Origin;
  reward: RewardBlock;
  model?: ModelConfig;
  simulated: boolean;
}

export type StoredRule = Omit<ScoreRule, "recipe"> & { recipe: Recipe };
export type RuleKey = Pick<StoredRule, "runId" | "name" | "createdAt">;
export type RuleChange = Partial<Omit<ScoreRule, keyof RuleKey | "recipe">>;

/** A trace without its root span is scored after this long, since that span may belong to a caller who sends none. */
const ROOT_PATIENCE_MS = 60_000;

const keyOf = ({ runId, name, createdAt }: RuleKey): RuleKey => ({ runId, name, createdAt });

/** Of one run, or of all. */
export async function readRules({ prisma }: Store, runId?: string): Promise<StoredRule[]> {
  const rows = await prisma.scoreRule.findMany({ where: { runId }, orderBy: { name: "asc" } });
  return rows.map((row) => ({ ...row, recipe: JSON.parse(row.recipe) as Recipe }));
}

/** Does nothing if the run has a rule of that name. */
export async function createRule(store: Store, { recipe, ...rule }: StoredRule): Promise<void> {
  const { runId, name } = rule;
  const create = { ...rule, recipe: JSON.stringify(recipe) };
  await store.write(async (transaction) => {
    if (await lockRun(transaction, runId))
      await transaction.prisma.scoreRule.upsert({ where: { runId_name: { runId, name } }, create, update: {} });
  });
}

export async function changeRule(store: Store, rule: RuleKey, change: RuleChange): Promise<void> {
  const data = { ...change, message: change.message && storable(change.message) };
  await store.write(({ prisma }) => prisma.scoreRule.updateMany({ where: keyOf(rule), data }));
}

/** False while another server has it. */
export async function leaseRule(store: Store, rule: RuleKey, leasedUntil: number): Promise<boolean> {
  const where = { ...keyOf(rule), leasedUntil: { lt: Date.now() } };
  return (await store.write(({ prisma }) => prisma.scoreRule.updateMany({ where, data: { leasedUntil } }))).count > 0;
}

// Multiples of the golden ratio spread evenly and follow no period, and a larger sample holds every smaller one.
const waitingFor = ({ sample, nextOrdinal, firstOrdinal }: StoredRule): string => `FROM trajectories t
  WHERE run_id = ? AND ordinal >= ${Math.max(nextOrdinal, firstOrdinal)} AND status NOT IN ('failed', 'cancelled')
  AND (CAST(ordinal AS BIGINT) * 2654435769) % 4294967296 < ${Math.ceil(sample * 2 ** 32)}
  AND NOT EXISTS (SELECT 1 FROM scores s WHERE s.run_id = t.run_id AND s.ordinal = t.ordinal AND s.name = ?)`;

/** The next trajectories of a rule's sample that lack its score. */
export function nextToScore(store: Store, rule: StoredRule, limit: number): Promise<Omit<AttemptVerdict, "reward">[]> {
  return store.query(
    `SELECT ordinal, attempt ${waitingFor(rule)} AND status IN ('scored', 'unscored')
     AND NOT EXISTS (SELECT 1 FROM traces c
       WHERE c.run_id = t.run_id AND c.ordinal = t.ordinal AND whole = 0 AND received_at > ?)
     ORDER BY ordinal LIMIT ${limit}`,
    [rule.runId, rule.name, Date.now() - ROOT_PATIENCE_MS],
  );
}

/** Stores verdicts with what they cost. One on a trajectory that has changed since it was read is dropped. */
export function saveVerdicts(
  store: Store,
  rule: StoredRule,
  verdicts: readonly AttemptVerdict[],
  spent: Spent,
): Promise<void> {
  const { runId, name } = rule;
  return store.write(async (transaction) => {
    const { prisma } = transaction;
    await lockRun(transaction, runId);
    const stored = await prisma.scoreRule.findFirst({ where: keyOf(rule) });
    if (!stored) return;
    await insertVerdicts(transaction, runId, name, verdicts);
    const sql = `SELECT ordinal ${waitingFor({ ...stored, recipe: rule.recipe })} ORDER BY ordinal LIMIT 1`;
    const [next] = await transaction.query<{ ordinal: number }>(sql, [runId, name]);
    const run = await prisma.run.findUnique({ where: { id: runId }, select: { total: true } });
    const data = {
      spentCost: { increment: spent.cost },
      spentTokens: { increment: spent.tokens },
      nextOrdinal: next?.ordinal ?? run?.total,
    };
    await prisma.scoreRule.updateMany({ where: keyOf(rule), data });
  });
}

/** Every verdict under a name, with the time at which its trajectory ended. */
export async function readTimedScores(store: Store, runId: string, name: string): Promise<[number, number][]> {
  const timed: [time: number, score: number][] = [];
  for (let after = -1; ;) {
    const rows = await store.query<{ ordinal: number; time: number; score: number }>(
      `SELECT s.ordinal, t.finished_at AS time, s.score FROM scores s
       JOIN trajectories t ON t.run_id = s.run_id AND t.ordinal = s.ordinal
       WHERE s.run_id = ? AND s.name = ? AND s.ordinal > ? AND s.score IS NOT NULL ORDER BY s.ordinal LIMIT 5000`,
      [runId, name, after],
    );
    if (rows.length === 0) return timed;
    for (const { time, score } of rows) timed.push([time, score]);
    after = rows.at(-1)?.ordinal ?? 0;
    await giveWay();
  }
}

/** Why a rule may spend no more, if it may not. */
export function reachedRuleCap({ spentCost, maxCost, spentTokens, maxTotalTokens }: StoredRule): string | null {
  if (spentCost >= maxCost) return `It has spent $${Number(spentCost.toPrecision(4))}, and its cap is $${maxCost}.`;
  if (maxTotalTokens === null || spentTokens < maxTotalTokens) return null;
  return `It has used ${spentTokens} tokens, and its cap is ${maxTotalTokens}.`;
}
