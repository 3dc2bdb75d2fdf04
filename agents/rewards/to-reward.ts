import { inspect } from "node:util";
import { isPlainRecord, isRecord, type JsonObject } from "../../core/json";
import { noVerdict, type Reward } from "../../core/outcomes";

const isScalar = (value: unknown): boolean => value === null || typeof value === "string" || Number.isFinite(value);

function asDetails(details: unknown): JsonObject {
  if (details === undefined || details === null) return {};
  try {
    if (isPlainRecord(details) && Object.values(details).every(isScalar)) return { ...details } as JsonObject;
    const text = JSON.stringify(isRecord(details) ? details : { value: details }, (_key: string, value: unknown) =>
      typeof value === "bigint" ? String(value) : value,
    );
    return JSON.parse(text) as JsonObject;
  } catch {
    return { value: inspect(details) };
  }
}

/** What a reward function or an agent returned (a number, `{score}`, a Reward, rubbish) as a Reward. */
export function toReward(returned: unknown): Reward {
  const fields = isRecord(returned) ? returned : { score: returned };
  const score = typeof fields.score === "boolean" ? Number(fields.score) : fields.score;
  const reason = typeof fields.reason === "string" ? fields.reason : "";
  const details = asDetails(fields.details);
  if (fields.valid === false) return noVerdict(reason || "The reward gave no verdict.", details);
  if (typeof score !== "number" || !Number.isFinite(score)) {
    const shown = inspect(returned, { depth: 1, maxStringLength: 200, maxArrayLength: 10, breakLength: Infinity });
    return noVerdict(`The reward returned ${shown}. It must return a finite number, or {score} with one.`, details);
  }
  const correct = typeof fields.correct === "boolean" ? fields.correct : score === 1;
  return { score, correct, valid: true, reason, details };
}

/** What a user's program returned, with a reason and details of ours where it gave none. */
export function programReward(returned: unknown, program: string, details: JsonObject): Reward {
  const reward = toReward(returned);
  const reason = reward.reason || `${program} gave the score ${reward.score}.`;
  return { ...reward, reason, details: { ...details, ...reward.details } };
}
