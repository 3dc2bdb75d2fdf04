import type { RunResults } from "../compare/task-results";
import { realAt, statusAt, textAt } from "../analysis/run-table";
import { trajectoryId, type TrajectoryRecord } from "@/core/run-record";
import type { Store } from "@/server/store/store";
import { readAnswerPreviews, readRewards, readTaskPreviews } from "@/server/store/trajectory-previews";

/** A trajectory in brief. */
export interface ReportRow extends Pick<TrajectoryRecord, "id" | "ordinal" | "status"> {
  /** "row 12", with the rollout when there are several. */
  title: string;
  data_source: string;
  correct: boolean;
  score: number | null;
  input: string;
  label: string;
  answer: string;
  /** The reward's, or why there is none. */
  reason: string;
  duration_ms: number;
}

const REASON_CHARS = 500;

export function shortened(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
}

/** Ask for a few hundred at most. */
export async function reportRows(
  store: Store,
  { run, view: { table } }: Pick<RunResults, "run" | "view">,
  ordinals: readonly number[],
): Promise<ReportRow[]> {
  const { counts } = table;
  const taskOf = (ordinal: number): number => counts.task_index[ordinal] ?? 0;
  const tasks = await readTaskPreviews(store, run.id, ordinals.map(taskOf));
  const answers = await readAnswerPreviews(store, run.id, ordinals);
  const rewards = await readRewards(store, run.id, ordinals, run.view?.score);
  return ordinals.map((ordinal) => {
    const { row = 0, input = "", label = "" } = tasks.get(taskOf(ordinal)) ?? {};
    const source = run.frozen.sources[counts.source[ordinal] ?? 0];
    return {
      id: trajectoryId(run.id, ordinal),
      ordinal,
      title: (source?.rollouts ?? 1) > 1 ? `row ${row}, rollout ${counts.rollout[ordinal]}` : `row ${row}`,
      data_source: source?.name ?? "",
      status: statusAt(table, ordinal) ?? "pending",
      correct: counts.correct[ordinal] === 1,
      score: realAt(table.reals.score, ordinal),
      input,
      label,
      answer: answers.get(ordinal) ?? "",
      reason: shortened(textAt(table.texts.cause, ordinal) ?? rewards.get(ordinal)?.reason ?? "", REASON_CHARS),
      duration_ms: counts.duration_ms[ordinal] ?? 0,
    };
  });
}
