import { TRAJECTORY_STATUSES, type TrajectoryStatus } from "@/core/outcomes";
import type { Reader, SqlValue } from "./database";

// Rows leave the database packed into one value a query, since the drivers cost far more per row than per byte.

export const COUNT_COLUMNS = [
  "task_index",
  "source",
  "rollout",
  "attempt",
  "correct",
  "model_calls",
  "tool_calls",
  "input_tokens",
  "output_tokens",
  "side_calls",
  "side_tokens",
  "estimated",
  "duration_ms",
] as const;
export const REAL_COLUMNS = ["score", "cost", "side_cost"] as const;
export const TEXT_COLUMNS = ["stop_reason", "parts", "cause", "path", "edges", "tools", "reason", "signs"] as const;

export type TrajectoryRow = [
  ordinal: number,
  status: TrajectoryStatus,
  nodes: string,
  counts: (number | null)[],
  reals: (number | string | null)[],
  texts: (string | null)[],
];

const JSON_FUNCTIONS = {
  // SQLite's JSON rounds a real to 15 digits; `quote` keeps them all.
  sqlite: {
    list: "json_array",
    gather: "json_group_array",
    join: "group_concat",
    real: (name: string): string =>
      `CASE WHEN ${name} = CAST(${name} AS INTEGER) THEN CAST(${name} AS INTEGER) WHEN ${name} IS NOT NULL THEN quote(${name}) END`,
  },
  postgresql: {
    list: "json_build_array",
    gather: "json_agg",
    join: "string_agg",
    real: (name: string): string => name,
  },
};

async function gathered<Item>(reader: Reader, item: string, from: string, ...values: SqlValue[]): Promise<Item[]> {
  const sql = `SELECT CAST(${JSON_FUNCTIONS[reader.dialect].gather}(${item}) AS TEXT) AS items FROM ${from}`;
  const [row] = await reader.query<{ items: string | null }>(sql, values);
  return JSON.parse(row?.items ?? "[]") as Item[];
}

/** The rows at these ordinals, which are in rising order. */
export function readTrajectoryRows(
  reader: Reader,
  runId: string,
  ordinals: readonly number[],
): Promise<TrajectoryRow[]> {
  const { list, real } = JSON_FUNCTIONS[reader.dialect];
  const groups = [COUNT_COLUMNS, REAL_COLUMNS.map(real), TEXT_COLUMNS].map((names) => `${list}(${names.join(",")})`);
  const [first = 0, last = -1] = [ordinals[0], ordinals.at(-1)];
  const row = `${list}(ordinal, status, nodes, ${groups.join(",")})`;
  const from = "trajectories WHERE run_id = ? AND ordinal";
  if (last - first < ordinals.length) return gathered(reader, row, `${from} BETWEEN ? AND ?`, runId, first, last);
  return gathered(reader, row, `${from} IN (${ordinals.join(",")})`, runId);
}

/** One more than the run's last ordinal. */
export async function readOrdinalsEnd(reader: Reader, runId: string): Promise<number> {
  const sql = "SELECT ordinal FROM trajectories WHERE run_id = ? ORDER BY ordinal DESC LIMIT 1";
  return ((await reader.query<{ ordinal: number }>(sql, [runId]))[0]?.ordinal ?? -1) + 1;
}

/** The attempt comes with a trajectory that can be retried, where it tells a second failure from the first. */
export type StatusRow = [ordinal: number, status: TrajectoryStatus, attempt: number | null];

/** The ordinals from `first` up to but not including `end`. Those in the status `except` cost nothing to leave out. */
export function readStatuses(
  reader: Reader,
  runId: string,
  { first, end, except }: { first: number; end: number; except?: TrajectoryStatus },
): Promise<StatusRow[]> {
  const statuses = TRAJECTORY_STATUSES.filter((status) => status !== except).map((status) => `'${status}'`);
  const attempt = "CASE WHEN status IN ('failed', 'unscored') THEN attempt END";
  const from = `trajectories WHERE run_id = ? AND status IN (${statuses.join(",")}) AND ordinal >= ? AND ordinal < ?`;
  return gathered(
    reader,
    `${JSON_FUNCTIONS[reader.dialect].list}(ordinal, status, ${attempt})`,
    from,
    runId,
    first,
    end,
  );
}

/** The metadata of every `step`th task from `first` up to but not including `end`. */
export async function readTaskMetadata(
  reader: Reader,
  runId: string,
  { first, end, step = 1 }: { first: number; end: number; step?: number },
): Promise<[taskIndex: number, metadata: unknown][]> {
  // The column is JSON already. Joining it as text spares escaping it here and parsing it twice.
  const pairs = `${JSON_FUNCTIONS[reader.dialect].join}('[' || task_index || ',' || metadata || ']', ',')`;
  const stepped = (): number[] => Array.from({ length: Math.ceil((end - first) / step) }, (_, at) => first + at * step);
  const chosen = step === 1 ? ">= ? AND task_index < ?" : `IN (${stepped().join(",")})`;
  const sql = `SELECT ${pairs} AS pairs FROM tasks WHERE run_id = ? AND task_index ${chosen}`;
  const [row] = await reader.query<{ pairs: string | null }>(sql, step === 1 ? [runId, first, end] : [runId]);
  return JSON.parse(`[${row?.pairs ?? ""}]`) as [number, unknown][];
}

/** The place in its dataset of each task from `first` up to but not including `end`. */
export function readTaskRows(
  reader: Reader,
  runId: string,
  first: number,
  end: number,
): Promise<[taskIndex: number, row: number][]> {
  const pair = `${JSON_FUNCTIONS[reader.dialect].list}(task_index, row_index)`;
  return gathered(reader, pair, "tasks WHERE run_id = ? AND task_index >= ? AND task_index < ?", runId, first, end);
}

export async function readAttempt({ prisma }: Reader, runId: string, ordinal: number): Promise<number | undefined> {
  return (await prisma.trajectory.findFirst({ where: { runId, ordinal }, select: { attempt: true } }))?.attempt;
}

export type ScoreRow = [
  ordinal: number,
  name: string,
  score: number | string | null,
  correct: number | null,
  /** The reward as JSON, when it gave no verdict. */
  undecided: string | null,
];

/** The further scores of the ordinals from `first` up to but not including `end`. */
export function readScoreRows(reader: Reader, runId: string, first: number, end: number): Promise<ScoreRow[]> {
  const { list, real } = JSON_FUNCTIONS[reader.dialect];
  const row = `${list}(ordinal, name, ${real("score")}, correct, CASE WHEN score IS NULL THEN reward END)`;
  return gathered(reader, row, "scores WHERE run_id = ? AND ordinal >= ? AND ordinal < ?", runId, first, end);
}
