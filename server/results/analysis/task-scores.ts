import type { GroupScore } from "@/core/summary";
import { inTaskOrder, type Ordinals } from "./ordinals";
import { isFinished, type RunTable, STATUS } from "./run-table";
import { estimateMean } from "../statistics/estimate-mean";

/** One task's finished trajectories. */
export interface TaskScore {
  taskIndex: number;
  scored: number;
  correct: number;
  sum: number;
  /** Unscored and failed ones. */
  missing: number;
}

export interface ScoreRange {
  low: number;
  high: number;
  /** Every score lies in 0 to 1, which is then taken to be the reward's scale. */
  unit: boolean;
}

export function scoreRange(table: RunTable, ordinals: Ordinals): ScoreRange {
  const [{ status }, scores] = [table, table.reals.score];
  let [low, high] = [Infinity, -Infinity];
  for (let at = 0; at < ordinals.length; at++) {
    const ordinal = ordinals[at] ?? 0;
    if (status[ordinal] !== STATUS.scored) continue;
    const score = scores[ordinal] ?? 0;
    if (score < low) low = score;
    if (score > high) high = score;
  }
  return low >= 0 && high <= 1 ? { low: 0, high: 1, unit: true } : { low, high, unit: false };
}

/** The tasks that have a finished trajectory among these, one at a time and in order. */
export function* taskScores(table: RunTable, ordinals: Ordinals): Generator<TaskScore> {
  const { task_index: tasks, correct } = table.counts;
  const [ordered, scores] = [inTaskOrder(table, ordinals), table.reals.score];
  let task: TaskScore | undefined;
  for (let at = 0; at < ordered.length; at++) {
    const ordinal = ordered[at] ?? 0;
    if (!isFinished(table, ordinal)) continue;
    const taskIndex = tasks[ordinal] ?? 0;
    if (task?.taskIndex !== taskIndex) {
      if (task) yield task;
      task = { taskIndex, scored: 0, correct: 0, sum: 0, missing: 0 };
    }
    if (table.status[ordinal] === STATUS.scored) {
      task.scored++;
      task.correct += correct[ordinal] ?? 0;
      task.sum += scores[ordinal] ?? 0;
    } else task.missing++;
  }
  if (task) yield task;
}

export function countTasks(table: RunTable, ordinals: Ordinals): number {
  const [ordered, tasks] = [inTaskOrder(table, ordinals), table.counts.task_index];
  let count = 0;
  for (let at = 0; at < ordered.length; at++)
    if (at === 0 || tasks[ordered[at] ?? 0] !== tasks[ordered[at - 1] ?? 0]) count++;
  return count;
}

/** Some of its trajectories are correct and some are not. */
export function isFlaky({ scored, correct }: TaskScore): boolean {
  return correct > 0 && correct < scored;
}

/** A run's page scores many large groups, which take turns with this room for their tasks' means. */
let means = new Float64Array();

/** `scoreOf` stands in for the reward's score. */
export function scoreGroup(
  table: RunTable,
  ordinals: Ordinals,
  unit: boolean,
  scoreOf?: (ordinal: number) => number,
): GroupScore {
  const { task_index: tasks, correct } = table.counts;
  const [ordered, statuses, scores] = [inTaskOrder(table, ordinals), table.status, table.reals.score];
  const counts = { scored: 0, unscored: 0, failed: 0, correct: 0, scored_tasks: 0 };
  if (means.length < ordered.length) means = new Float64Array(Math.max(table.size, ordered.length));
  let [task, sum, scored] = [-1, 0, 0];
  for (let at = 0; at < ordered.length; at++) {
    const ordinal = ordered[at] ?? 0;
    const status = statuses[ordinal];
    if (status === STATUS.unscored) counts.unscored++;
    if (status === STATUS.failed) counts.failed++;
    if (status !== STATUS.scored) continue;
    if (tasks[ordinal] !== task) {
      if (scored > 0) means[counts.scored_tasks++] = sum / scored;
      task = tasks[ordinal] ?? 0;
      sum = scored = 0;
    }
    sum += scoreOf ? scoreOf(ordinal) : (scores[ordinal] ?? 0);
    scored++;
    counts.scored++;
    counts.correct += correct[ordinal] ?? 0;
  }
  if (scored > 0) means[counts.scored_tasks++] = sum / scored;
  const estimate = estimateMean(means.subarray(0, counts.scored_tasks), unit, table.sequential);
  return { trajectories: ordinals.length, ...counts, ...estimate };
}
