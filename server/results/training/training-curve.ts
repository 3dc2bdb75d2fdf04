import { NotFoundError } from "@/core/errors";
import { groupedBy } from "@/core/lists";
import { type RunRecord, trajectoryId } from "@/core/run-record";
import { isSameScore } from "@/core/scores";
import type { StepGroups, TrainingCurve, TrainingStep } from "@/core/training";
import { type Batch, ordinalRange, readBatches, readSettled } from "@/server/store/batches";
import { findRun } from "@/server/store/runs";
import { scoreNames, viewOfRun } from "@/server/store/score-views";
import type { Store } from "@/server/store/store";
import { getTrainingRun, readEvaluations } from "@/server/store/training-runs";
import { readTaskPreviews } from "@/server/store/trajectory-previews";
import { loadRunTable } from "../analysis/load-run-table";
import { ordinalsWhere } from "../analysis/ordinals";
import { isFinished, realAt, type RunTable, STATUS, statusAt, textAt } from "../analysis/run-table";
import { summarizeRun } from "../analysis/summary";
import { scoreGroup, scoreRange } from "../analysis/task-scores";
import { heldOutNamer } from "./held-out-names";

const GROUPS_A_PAGE = 100;

const range = (from: number, to: number): number[] => Array.from({ length: to - from }, (_, at) => from + at);

/** Each group's ordinals. */
const groupsOf = ({ firstTask, tasks, rollouts }: Batch): number[][] =>
  range(firstTask, firstTask + tasks).map((task) => range(task * rollouts, (task + 1) * rollouts));

/** A group that was cut short would have equal rewards too often, so only whole ones count. */
function noSignalShare(table: RunTable, groups: readonly number[][]): number | null {
  const rewards = groups
    .filter((group) => group.every((ordinal) => isFinished(table, ordinal)))
    .map((group) => group.flatMap((ordinal) => realAt(table.reals.score, ordinal) ?? []))
    .filter((scores) => scores.length > 0);
  const equal = rewards.filter((scores) => scores.every((score) => isSameScore(score, scores[0] ?? 0)));
  return rewards.length === 0 ? null : equal.length / rewards.length;
}

/** The means are of `viewed`. The rest is of `primary`, the reward that the trainer learns from. */
function stepOf(step: number, batches: Batch[], primary: RunTable, viewed: RunTable, unit: boolean): TrainingStep {
  const groups = batches.flatMap(groupsOf);
  const ordinals = groups.flat();
  const { scored, mean, stderr, ci95 } = scoreGroup(viewed, ordinals, unit);
  const stop_reasons: Record<string, number> = {};
  let [ended, stopped, tokens] = [0, 0, 0];
  for (const ordinal of ordinals) {
    if (isFinished(primary, ordinal) || primary.status[ordinal] === STATUS.cancelled) ended++;
    const reason = textAt(primary.texts.stop_reason, ordinal);
    if (reason === null) continue;
    stop_reasons[reason] = (stop_reasons[reason] ?? 0) + 1;
    stopped++;
    tokens += primary.counts.output_tokens[ordinal] ?? 0;
  }
  return {
    ...{ step, models: [...new Set(batches.map(({ modelName }) => modelName))] },
    ...{ groups: groups.length, trajectories: ordinals.length, scored, mean, stderr, ci95 },
    left_out: ended - ordinals.filter((ordinal) => primary.status[ordinal] === STATUS.scored).length,
    unfinished: ordinals.length - ended,
    no_signal: noSignalShare(primary, groups),
    output_tokens: stopped === 0 ? null : tokens / stopped,
    stop_reasons,
  };
}

/** Those that still exist and have the score. */
async function evaluationsOf(store: Store, training: RunRecord, score?: string): Promise<TrainingCurve["evaluations"]> {
  const nameOf = heldOutNamer(training.frozen);
  const evaluations: TrainingCurve["evaluations"] = [];
  for (const { run_id, step } of await readEvaluations(store, training.id)) {
    const run = await findRun(store, run_id);
    if (!run) continue;
    const dataset = nameOf(run.frozen);
    if (score !== undefined && !(await scoreNames(store, run)).includes(score)) continue;
    const { name, status, scored, mean_reward: mean, stderr, ci95 } = await summarizeRun(store, run_id, score);
    evaluations.push({ run_id, name, dataset, step, status, scored, mean, stderr, ci95 });
  }
  return evaluations;
}

async function stepsOf(store: Store, run: RunRecord, score?: string): Promise<[TrainingStep[], unit: boolean]> {
  const viewed = await loadRunTable(store, await viewOfRun(store, run, score));
  const { table: primary } = await loadRunTable(store, run);
  return viewed.memo("steps", async (): Promise<[TrainingStep[], boolean]> => {
    const { unit } = scoreRange(viewed.table, ordinalsWhere(viewed.table));
    // The table of a large live run may be a few seconds behind.
    const shown = (await readBatches(store, run.id)).filter((batch) => ordinalRange(batch)[1] <= viewed.table.size);
    const sorted = [...groupedBy(shown, (batch) => batch.step)].sort(([a], [b]) => a - b);
    return [sorted.map(([step, batches]) => stepOf(step, batches, primary, viewed.table, unit)), unit];
  });
}

/** A training run step by step, by its reward or by a further score, with its held-out evaluations. */
export async function trainingCurve(store: Store, runId: string, score?: string): Promise<TrainingCurve> {
  const run = await getTrainingRun(store, runId);
  const [steps, unit] = await stepsOf(store, run, score);
  const evaluations = await evaluationsOf(store, run, score);
  const isUnit = unit && evaluations.every(({ mean }) => mean === null || (mean >= 0 && mean <= 1));
  return {
    ...{ run_id: runId, open: Boolean(run.intake), held: run.intake === "held", score: score ?? null },
    ...{ unit_scores: isUnit, steps, evaluations },
  };
}

export async function stepGroups(
  store: Store,
  runId: string,
  { step, score, cursor = 0 }: { step: number; score?: string; cursor?: number },
): Promise<StepGroups> {
  const { table } = await loadRunTable(store, await viewOfRun(store, await getTrainingRun(store, runId), score));
  const batches = (await readBatches(store, runId)).filter((batch) => batch.step === step);
  if (batches.length === 0) throw new NotFoundError(`The run ${runId} has no step ${step}.`);
  const all = batches.flatMap((batch) =>
    range(0, batch.tasks).map((row) => ({ batch, row, task: batch.firstTask + row })),
  );
  const page = all.slice(cursor, cursor + GROUPS_A_PAGE);
  const tasks = page.map(({ task }) => task);
  const previews = await readTaskPreviews(store, runId, tasks);
  const settled = await Promise.all([...new Set(page.map(({ batch }) => batch))].map((of) => readSettled(store, of)));
  const dropped = new Map(settled.flat().map((group) => [group.taskIndex, group.dropped]));
  const items = page.map(({ batch: { modelName, rollouts }, row, task }) => ({
    ...{ task, row, model: modelName, input: previews.get(task)?.input ?? "", dropped: dropped.get(task) ?? null },
    trajectories: range(task * rollouts, (task + 1) * rollouts).map((ordinal) => {
      const status = statusAt(table, ordinal) ?? "pending";
      const isScored = status === "scored";
      return {
        ...{ id: trajectoryId(runId, ordinal), status, score: isScored ? realAt(table.reals.score, ordinal) : null },
        correct: isScored ? table.counts.correct[ordinal] === 1 : null,
      };
    }),
  }));
  return { items, total: all.length, next_cursor: cursor + GROUPS_A_PAGE < all.length ? cursor + GROUPS_A_PAGE : null };
}
