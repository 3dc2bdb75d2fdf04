import { InputError, messageOf, PauseError } from "@/core/errors";
import { EventLog } from "@/core/event-log";
import { noVerdict } from "@/core/outcomes";
import type { RuleRequest } from "@/core/score-rule";
import { getRun } from "@/server/store/runs";
import * as rules from "@/server/store/score-rules";
import type { AttemptVerdict } from "@/server/store/scores";
import type { HostContext } from "../host/host-context";
import { atPlace } from "../launch/at-place";
import { checkReward } from "../launch/check-scoring";
import { choiceIn, describeOthers, judgesIn, requireOwnModels } from "../launch/other-models";
import { sealLiterals } from "../launch/seal-literals";

// Both of these run in a host, since a reward may be a plugin's.

const AT_ONCE = { withModel: 8, without: 200 };
const TURN_MS = 20_000;
const SANDBOX = { type: "local" };
const NO_TASK = { row: 0, identity: "", prompt: [], label: null, metadata: {}, hidden: {} };

export async function prepareRecipe(
  { reward, model }: Pick<RuleRequest, "model"> & Pick<rules.Recipe, "reward">,
  host: HostContext,
): Promise<rules.Recipe> {
  const scorer = await checkReward(reward, SANDBOX, "reward");
  if (scorer.needsLabel && scorer.labelKeys.length === 0)
    throw new InputError(
      `reward: "${reward.name}" needs a label, which live traffic lacks. Use one such as judge or regex.`,
    );
  if (scorer.needsSandbox)
    throw new InputError(`reward: "${reward.name}" needs a sandbox, which a rule does not have.`);
  await atPlace("reward", () => scorer.loadCode(host.run));
  if (!model) await requireOwnModels(host, "reward", judgesIn(reward));
  const judges = await describeOthers(host, model, [...judgesIn(reward).flatMap(choiceIn), ...(model ? [model] : [])]);
  const { origin, store } = host;
  return {
    origin,
    ...sealLiterals(store.home, origin, { reward, model }),
    simulated: judges.some((each) => each.simulated),
  };
}

/** Scores what waits for a rule, for one turn. */
export async function applyRule(key: rules.RuleKey, { store, run, signal }: HostContext): Promise<void> {
  const read = async (): Promise<rules.StoredRule | undefined> =>
    (await rules.readRules(store, key.runId)).find(
      (each) => each.name === key.name && each.createdAt === key.createdAt,
    );
  let rule = await read();
  if (!rule) return;
  const [parent, { reward, model }] = [await getRun(store, key.runId), rule.recipe];
  const rescore = { reward, model, sandboxes: [{ type: "none" }], as: key.name };
  let [spent, isUnpriced] = [{ cost: 0, tokens: 0 }, false];
  const job = { ...parent, parentId: parent.id, frozen: { ...parent.frozen, rescore } };
  const { openExecutor } = await import("../runner/executor");
  const execute = await openExecutor(store, job, run, (tokens, cost) => {
    spent = { cost: spent.cost + (cost ?? 0), tokens: spent.tokens + tokens };
    isUnpriced ||= cost === null;
  });

  let width = 1;
  for (const endsAt = Date.now() + TURN_MS; rule && Date.now() < endsAt; rule = await read()) {
    if (rule.message !== null || rules.reachedRuleCap(rule) !== null) return;
    const next = await rules.nextToScore(store, rule, width);
    if (next.length === 0) return;
    let message: string | undefined;
    const verdicts = await Promise.all(
      next.map(async ({ ordinal, attempt }): Promise<AttemptVerdict[]> => {
        const place = { ordinal, attempt, taskIndex: ordinal, source: 0, rollout: 0 };
        try {
          const claim = { ...place, failures: 0, suspect: 0, cause: null, task: NO_TASK };
          const result = await execute(claim, new EventLog(), signal);
          return [{ ordinal, attempt, reward: result.reward ?? noVerdict(result.cause ?? "It has no answer.") }];
        } catch (error) {
          if (error instanceof PauseError) message = error.message;
          if (error instanceof PauseError || signal.aborted) return [];
          return [{ ordinal, attempt, reward: noVerdict(`The scoring broke down: ${messageOf(error)}`) }];
        }
      }),
    );
    await rules.saveVerdicts(store, rule, verdicts.flat(), spent);
    if (isUnpriced && rule.maxTotalTokens === null)
      message = "Its model has no known price, so a cap in dollars cannot hold. Give it a price, or cap the tokens.";
    if (message !== undefined) return rules.changeRule(store, key, { message });
    signal.throwIfAborted();
    // No more are begun at once than what is left would pay for.
    const rounds = Math.min(
      (rule.maxCost - rule.spentCost) / spent.cost,
      ((rule.maxTotalTokens ?? Infinity) - rule.spentTokens) / spent.tokens,
    );
    const most = spent.tokens > 0 ? AT_ONCE.withModel : Math.min(width * 2, AT_ONCE.without);
    width = Math.max(1, Math.min(most, Math.floor(((rounds - 1) * next.length) / 2)));
    spent = { cost: 0, tokens: 0 };
  }
}
