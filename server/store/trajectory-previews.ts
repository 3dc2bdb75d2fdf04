import { asText, valueAt } from "@/core/json";
import type { ChatMessage } from "@/core/messages";
import type { Reward } from "@/core/outcomes";
import { inputOf } from "@/core/task";
import type { TrajectoryItem } from "@/core/trajectory-page";
import { placeholders } from "./database";
import type { Store } from "./store";
import { readScores } from "./scores";

export type TaskPreview = Pick<TrajectoryItem, "row" | "input" | "label">;

const COMPARED_CHARS = 40;
const PREVIEW_CHARS = 240;
/** Of a longer prompt, which may run to megabytes, only the start is read. */
const WHOLE_PROMPT_CHARS = 100_000;
const START_CHARS = 2000;

export function oneLine(text: string): string {
  const line = text.slice(0, START_CHARS).replace(/\s+/g, " ").trim();
  return line.length > PREVIEW_CHARS ? `${line.slice(0, PREVIEW_CHARS).toWellFormed()}…` : line;
}

/** The text of JSON that may be cut short anywhere. */
function textOfStart(json: string): string {
  const [, characters] = /^"((?:[^"\\]|\\[^u]|\\u[\da-f]{4})*)/i.exec(json) ?? [];
  if (characters !== undefined) return JSON.parse(`"${characters}"`) as string;
  return json === "null" ? "" : asText(json);
}

function inputIn(prompt: string, whole: boolean): string {
  if (whole) return inputOf({ prompt: JSON.parse(prompt) as ChatMessage[] });
  return textOfStart(prompt.replace(/^[^]*?"(?:content|text)":(?=")/, ""));
}

/** By task index. */
export async function readTaskPreviews(
  store: Store,
  runId: string,
  tasks: readonly number[],
): Promise<Map<number, TaskPreview>> {
  if (tasks.length === 0) return new Map();
  const rows = await store.query<{
    task_index: number;
    row_index: number;
    prompt: string;
    size: number;
    label: string;
  }>(
    `SELECT task_index, row_index, substr(prompt, 1, ${WHOLE_PROMPT_CHARS}) AS prompt, length(prompt) AS size,
       substr(label, 1, ${START_CHARS}) AS label
     FROM tasks WHERE run_id = ? AND task_index IN (${placeholders(tasks.length)})`,
    [runId, ...tasks],
  );
  return new Map(
    rows.map(({ task_index, row_index, prompt, size, label }) => [
      task_index,
      {
        row: row_index,
        input: oneLine(inputIn(prompt, size <= WHOLE_PROMPT_CHARS)),
        label: oneLine(textOfStart(label)),
      },
    ]),
  );
}

/** The start of each answer, by ordinal. */
export async function readAnswerPreviews(
  store: Store,
  runId: string,
  ordinals: readonly number[],
): Promise<Map<number, string>> {
  if (ordinals.length === 0) return new Map();
  const rows = await store.query<{ ordinal: number; answer: string }>(
    `SELECT ordinal, substr(answer, 1, ${START_CHARS}) AS answer FROM outcomes
     WHERE run_id = ? AND ordinal IN (${placeholders(ordinals.length)})`,
    [runId, ...ordinals],
  );
  return new Map(rows.map(({ ordinal, answer }) => [ordinal, oneLine(textOfStart(answer))]));
}

/** What a reward compared. Null when it does not say, or the value is too long for a table's cell. */
export function shortDetail(reward: Reward | undefined, name: "extracted" | "expected"): string | null {
  const text = asText(valueAt(reward, ["details", name]) ?? "");
  return text === "" || text.length > COMPARED_CHARS ? null : text;
}

/** By ordinal: the primary reward, or a further score. */
export async function readRewards(
  store: Store,
  runId: string,
  ordinals: readonly number[],
  score?: string,
): Promise<Map<number, Reward | undefined>> {
  if (ordinals.length === 0) return new Map();
  if (score !== undefined)
    return new Map([...(await readScores(store, runId, ordinals, score))].map(([at, scores]) => [at, scores[score]]));
  const rows = await store.query<{ ordinal: number; reward: string }>(
    `SELECT ordinal, reward FROM outcomes WHERE run_id = ? AND ordinal IN (${placeholders(ordinals.length)}) AND reward IS NOT NULL`,
    [runId, ...ordinals],
  );
  return new Map(rows.map((row) => [row.ordinal, JSON.parse(row.reward) as Reward]));
}
