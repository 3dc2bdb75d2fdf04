import { isRecord } from "@/core/json";
import { textOf } from "@/core/messages";
import { noVerdict } from "@/core/outcomes";
import type { TrajectoryEvent } from "@/core/events";
import { reasonKind, storedSigns } from "@/core/signs";
import { tally } from "@/core/tally";
import type { TrajectoryResult } from "@/core/run-record";
import { redact, redactJson } from "@/server/system/redact";
import { settleGroups } from "./batches";
import { BlobWriter } from "./blobs";
import { insertRows, type SqlValue, storable, type Transaction } from "./database";
import { indexText } from "./full-text";
import type { PendingTrajectory } from "./tasks";
import { beginWrite } from "./run-tallies";
import { insertScores } from "./scores";

const LONGEST_CAUSE = 2000;
const PLACE_COLUMNS = ["run_id", "ordinal", "task_index", "source", "rollout"];
// prettier-ignore
const RESULT_COLUMNS = [
  "status", "attempt", "stop_reason", "score", "correct", "parts", "cause", "model_calls", "tool_calls", "input_tokens",
  "output_tokens", "cost", "side_calls", "side_tokens", "side_cost", "estimated", "duration_ms", "path", "edges",
  "tools", "nodes", "reason", "signs", "finished_at",
];
const REPLACE_RESULT = `ON CONFLICT (run_id, ordinal) DO UPDATE SET owner = NULL, suspect = 0,
  ${RESULT_COLUMNS.map((column) => `${column} = excluded.${column}`).join(", ")}`;

export interface EventStretch {
  ordinal: number;
  attempt: number;
  events: readonly TrajectoryEvent[];
}

export interface FinishedTrajectory extends PendingTrajectory {
  attempt: number;
  result: TrajectoryResult;
  /** How many of the result's events were stored while it ran. */
  storedEvents: number;
  /** By default, now. */
  finishedAt?: number;
}

/** The run and the name that a scoring job's verdicts belong to. */
export interface ScoreTarget {
  runId: string;
  name: string;
}

const toJson = (value: unknown): string => JSON.stringify(redactJson(value));

export function causeText(cause: string): string {
  return storable(redact(cause).slice(0, LONGEST_CAUSE));
}

/** PostgreSQL refuses more in an integer column. The events keep the figure as it was given. */
const capped = (count: number): number => Math.min(Math.round(count), 2 ** 31 - 1);

/** The columns by which failures are grouped without their logs. */
export function signValues({ reward, events }: Pick<TrajectoryResult, "reward" | "events">): [string, string] {
  const reason = reward?.valid && !reward.correct ? reasonKind({ ...reward, reason: redact(reward.reason) }) : "";
  return [storable(reason), JSON.stringify(storedSigns(events, redact))];
}

const listJson = (list: readonly unknown[]): string => (list.length === 0 ? "[]" : toJson(list));

/** The values of `PLACE_COLUMNS` and `RESULT_COLUMNS`. */
function resultRow(runId: string, finished: FinishedTrajectory): SqlValue[] {
  const { ordinal, taskIndex, source, rollout, attempt, result, finishedAt = Date.now() } = finished;
  const { agent, side, toolCalls, estimated, path, edges, tools, nodes } = tally(result.events);
  const verdict = result.status === "scored" ? result.reward : null;
  const parts = verdict?.details.parts;
  const visited = Array.from(nodes, ([node, { visits, tokens, ms }]) => [node, visits, tokens, ms]);
  const [reason, signs] = signValues(result);
  // prettier-ignore
  return [
    runId, ordinal, taskIndex, source, rollout, result.status, attempt, result.stopReason,
    verdict?.score ?? null, verdict && Number(verdict.correct), isRecord(parts) ? toJson(parts) : null,
    result.cause && causeText(result.cause),
    agent.calls, toolCalls, capped(agent.inputTokens), capped(agent.outputTokens), agent.cost,
    side.calls, capped(side.inputTokens + side.outputTokens), side.cost, Number(estimated), capped(result.durationMs),
    listJson(path), listJson(edges), listJson(tools), listJson(visited), reason, signs, finishedAt,
  ];
}

export function searchableText({
  events,
  answer,
  cause,
  reward,
}: Pick<TrajectoryResult, "events" | "answer" | "cause" | "reward">): string {
  const texts = new Set([answer, cause ?? "", reward?.reason ?? ""]);
  for (const event of events) {
    if (event.type === "tool_call" && event.result) texts.add(event.result);
    if (event.type !== "message" || event.rewritten) continue;
    texts.add(textOf(event.message)).add(event.message.reasoning_content ?? "");
    for (const call of event.message.tool_calls ?? []) texts.add(`${call.function.name} ${call.function.arguments}`);
  }
  return redact([...texts].join("\n"));
}

export async function insertEvents(
  transaction: Transaction,
  runId: string,
  stretches: readonly EventStretch[],
): Promise<void> {
  const blobs = new BlobWriter();
  const rows = stretches.flatMap(({ ordinal, attempt, events }) =>
    events[0] ? [[runId, ordinal, attempt, events[0].seq, blobs.extract(toJson(events))]] : [],
  );
  await blobs.save(transaction, runId);
  // A write whose answer was lost is sent again, and may then hold more events.
  const replace = "ON CONFLICT (run_id, ordinal, attempt, first_seq) DO UPDATE SET events = excluded.events";
  return insertRows(
    transaction,
    "event_chunks",
    ["run_id", "ordinal", "attempt", "first_seq", "events"],
    rows,
    replace,
  );
}

/** A scoring job's verdicts go to its parent in the same transaction, so that a crash neither loses nor repeats one. */
async function handToParent(
  transaction: Transaction,
  { runId, name, workerId }: ScoreTarget & { workerId: string },
  finished: readonly FinishedTrajectory[],
): Promise<void> {
  if (finished.length === 0 || !(await beginWrite(transaction, runId, workerId))) return;
  const scored = finished.map(({ ordinal, result: { reward, cause } }) => ({
    ordinal,
    scores: { [name]: reward ?? noVerdict(`The scoring broke down: ${cause}`) },
  }));
  await insertScores(transaction, runId, scored);
}

/** Stores results with their logs. The caller has made sure that each attempt may write. */
export async function writeResults(
  transaction: Transaction,
  run: { id: string; searchSlot: number; scoresFor?: ScoreTarget & { workerId: string } },
  finished: readonly FinishedTrajectory[],
  unfinished: readonly EventStretch[] = [],
): Promise<void> {
  const rows = finished.map((each) => resultRow(run.id, each));
  await insertRows(transaction, "trajectories", [...PLACE_COLUMNS, ...RESULT_COLUMNS], rows, REPLACE_RESULT);

  const outcomes = finished.map(({ ordinal, result }) => [
    run.id,
    ordinal,
    toJson(result.answer),
    result.reward && toJson(result.reward),
  ]);
  await insertRows(transaction, "outcomes", ["run_id", "ordinal", "answer", "reward"], outcomes);

  const scored = finished.map(({ ordinal, result }) => ({ ordinal, scores: result.scores }));
  await insertScores(transaction, run.id, scored);
  if (run.scoresFor) await handToParent(transaction, run.scoresFor, finished);

  const stretches = finished.map(({ ordinal, attempt, result, storedEvents }) => ({
    ordinal,
    attempt,
    events: result.events.slice(storedEvents),
  }));
  // All at once, so that two writers take the blobs that they share in the same order.
  await insertEvents(transaction, run.id, [...unfinished, ...stretches]);

  const workspaces = finished.flatMap(({ ordinal, result }) =>
    result.workspace ? [[run.id, ordinal, result.workspace]] : [],
  );
  await insertRows(transaction, "workspaces", ["run_id", "ordinal", "archive"], workspaces);

  const entries = finished.map(({ ordinal, result }) => ({ ordinal, text: searchableText(result) }));
  await indexText(transaction, run.searchSlot, entries);
  await settleGroups(transaction, run.id, finished);
}
