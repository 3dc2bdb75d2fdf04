import type { TrajectoryItem, TrajectoryPage } from "@/core/trajectory-page";
import { type RunRecord, trajectoryId } from "@/core/run-record";
import { mergeReviews } from "@/core/review";
import { readReviews } from "@/server/store/reviews";
import type { Store } from "@/server/store/store";
import {
  oneLine,
  readAnswerPreviews,
  readRewards,
  readTaskPreviews,
  shortDetail,
} from "@/server/store/trajectory-previews";
import { readTrajectoryRows } from "@/server/store/trajectory-columns";
import { isAmong, only } from "./ordinals";
import { readScoreColumns } from "./score-table";
import { emptyTable, growTable, parseList, putRow, realAt, type RunTable, STATUS, statusAt, textAt } from "./run-table";
import { positionFrom, selectTrajectories } from "./select-trajectories";
import type { TrajectoryFilter, TrajectorySort } from "@/core/trajectory-filter";

export interface ListOptions {
  filter?: TrajectoryFilter;
  sort?: TrajectorySort;
}

/** `table` holds the rows from the ordinal `first` on. */
async function trajectoryItems(
  store: Store,
  run: RunRecord,
  table: RunTable,
  ordinals: readonly number[],
  first = 0,
): Promise<TrajectoryItem[]> {
  const { counts, reals, texts } = table;
  const tasks = await readTaskPreviews(
    store,
    run.id,
    ordinals.map((at) => counts.task_index[at - first] ?? 0),
  );
  const answers = await readAnswerPreviews(store, run.id, ordinals);
  const rewards = await readRewards(store, run.id, ordinals, run.view?.score);
  const reviews = await readReviews(store, run.id, (at) => counts.attempt[at - first], ordinals);
  return ordinals.map((ordinal) => {
    const at = ordinal - first;
    const [task, review, scored] = [
      counts.task_index[at] ?? 0,
      reviews.get(ordinal),
      table.status[at] === STATUS.scored,
    ];
    return {
      id: trajectoryId(run.id, ordinal),
      ordinal,
      data_source: run.frozen.sources[counts.source[at] ?? 0]?.name ?? "",
      task,
      ...(tasks.get(task) ?? { row: task, input: "", label: "" }),
      rollout: counts.rollout[at] ?? 0,
      status: statusAt(table, at) ?? "pending",
      stop_reason: textAt(texts.stop_reason, at),
      score: scored ? realAt(reals.score, at) : null,
      correct: scored ? counts.correct[at] === 1 : null,
      scores: Object.fromEntries(
        [...table.scores].flatMap(([name, { status, score }]) => (status[at] ? [[name, realAt(score, at)]] : [])),
      ),
      cause: textAt(texts.cause, at),
      reason: oneLine(rewards.get(ordinal)?.reason ?? ""),
      answer: answers.get(ordinal) ?? "",
      extracted: shortDetail(rewards.get(ordinal), "extracted"),
      expected: shortDetail(rewards.get(ordinal), "expected"),
      path: parseList(textAt(texts.path, at)),
      model_calls: counts.model_calls[at] ?? 0,
      tool_calls: counts.tool_calls[at] ?? 0,
      tokens: (counts.input_tokens[at] ?? 0) + (counts.output_tokens[at] ?? 0),
      estimated: counts.estimated[at] === 1,
      cost: counts.model_calls[at] === 0 ? null : realAt(reals.cost, at),
      duration_ms: counts.duration_ms[at] ?? 0,
      review: review ? mergeReviews(review) : null,
    };
  });
}

/** The list is then every ordinal below the run's total, in order, and needs no table to be known. */
function isWholeRun(run: RunRecord, { filter = {}, sort }: ListOptions): boolean {
  const isUnfiltered = Object.values(filter).every((field) => field === undefined);
  return (run.kind === "run" || run.kind === "import") && !run.view && isUnfiltered && isInRowOrder(sort);
}

function isInRowOrder(sort: TrajectorySort | undefined): boolean {
  return sort === undefined || (sort.by === "row" && !sort.descending);
}

/** Reads only the page's own rows, so that it never waits for the run's table. */
async function pageOfWholeRun(store: Store, run: RunRecord, first: number, limit: number): Promise<TrajectoryPage> {
  const wanted = Array.from({ length: Math.max(0, Math.min(limit, run.total - first)) }, (_, at) => first + at);
  const table = emptyTable();
  growTable(table, wanted.length);
  if (wanted.length > 0)
    for (const row of await readTrajectoryRows(store, run.id, wanted)) putRow(table, row, row[0] - first);
  table.scores = await readScoreColumns(store, run.id, first, wanted.length);
  const found = wanted.filter((_, at) => table.status[at] !== 0);
  return {
    items: await trajectoryItems(store, run, table, found, first),
    next_cursor: first + limit < run.total ? first + limit : null,
    total: run.total,
  };
}

/** In row order the cursor is an ordinal, so that paging through a live run neither repeats nor skips a row. */
export async function listTrajectories(
  store: Store,
  run: RunRecord,
  { filter, sort, cursor, offset = 0, limit }: ListOptions & { cursor?: number | null; offset?: number; limit: number },
): Promise<TrajectoryPage> {
  if (isWholeRun(run, { filter, sort })) return pageOfWholeRun(store, run, cursor ?? offset, limit);
  const { table, ordinals } = await selectTrajectories(store, run, filter, sort);
  const inRowOrder = isInRowOrder(sort);
  const start = typeof cursor !== "number" ? offset : inRowOrder ? positionFrom(ordinals, cursor) : cursor;
  const next = ordinals[start + limit];
  return {
    items: await trajectoryItems(store, run, table, Array.from(ordinals.subarray(start, start + limit))),
    next_cursor: next === undefined ? null : inRowOrder ? next : start + limit,
    total: ordinals.length,
  };
}

export interface Neighbours {
  previous: string | null;
  next: string | null;
  /** From 0. Null when the trajectory does not pass the filter, as after a verdict under `verdict: none`. */
  position: number | null;
  total: number;
}

export async function neighboursOf(
  store: Store,
  run: RunRecord,
  ordinal: number,
  options: ListOptions,
): Promise<Neighbours> {
  const idOf = (at: number | undefined): string | null => (at === undefined ? null : trajectoryId(run.id, at));
  if (isWholeRun(run, options) && ordinal < run.total) {
    const [previous, next] = [ordinal > 0 ? ordinal - 1 : undefined, ordinal + 1 < run.total ? ordinal + 1 : undefined];
    return { previous: idOf(previous), next: idOf(next), position: ordinal, total: run.total };
  }
  const { table, ordinals } = await selectTrajectories(store, run, options.filter, options.sort);
  const [position, total] = [ordinals.indexOf(ordinal), ordinals.length];
  if (position >= 0)
    return { previous: idOf(ordinals[position - 1]), next: idOf(ordinals[position + 1]), position, total };
  const all = (await selectTrajectories(store, run, {}, options.sort)).ordinals;
  const passing = isAmong(table, ordinals);
  const around = only(all, (at) => at === ordinal || passing(at));
  const place = around.indexOf(ordinal);
  return { previous: idOf(around[place - 1]), next: idOf(around[place + 1]), position: null, total };
}
