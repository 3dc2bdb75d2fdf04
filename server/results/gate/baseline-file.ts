import { z } from "zod";
import { InputError } from "@/core/errors";
import { groupedBy } from "@/core/lists";
import { strictObject } from "@/core/parse-input";
import { resultSourceSchema, type RunResults, type TaskResult, type TaskResults } from "../compare/task-results";
import { finishedOrdinals } from "../analysis/ordinals";
import { STATUS } from "../analysis/run-table";
import { type RunRecord, stoppedEarly } from "@/core/run-record";

const FORMAT = 1;

/** A task's identity, then the score of each rollout. Null is an unscored or failed one. */
const taskSchema = z.tuple([z.string()], z.number().nullable());

export const baselineSchema = strictObject({
  rollgraph_baseline: z.literal(FORMAT, { error: `must be ${FORMAT}. A newer Rollgraph may have written it` }),
  name: z.string(),
  model: z.string(),
  simulated: z.boolean(),
  /** The further score that it holds, in place of the primary. */
  score: z.string().optional(),
  data_sources: z.array(strictObject({ ...resultSourceSchema.shape, tasks: z.array(taskSchema) })),
});

type Baseline = z.output<typeof baselineSchema>;

function taskLines({ view: { table }, tasks }: RunResults, source: number): string[] {
  const finished = Array.from(finishedOrdinals(table, source));
  const byTask = groupedBy(finished, (at) => table.counts.task_index[at]);
  return tasks
    .filter((task) => task.source === source)
    .map(({ identity, taskIndex }) => {
      const scores = (byTask.get(taskIndex) ?? []).map((at) =>
        table.status[at] === STATUS.scored ? (table.reals.score[at] ?? null) : null,
      );
      const ordered = scores.sort((one, other) => (other ?? -Number.MAX_VALUE) - (one ?? -Number.MAX_VALUE));
      return `[${[identity, ...ordered].map((each) => JSON.stringify(each)).join(", ")}]`;
    })
    .sort();
}

export function requireBaseline(run: RunRecord, hasScore: boolean): void {
  if (run.status !== "finished") throw new InputError(`The run ${run.id} is ${run.status}, so it is no baseline.`);
  if (stoppedEarly(run)) throw new InputError(`The run ${run.id} stopped early, so it is no baseline.`);
  if (!hasScore) throw new InputError(`The run ${run.id} has no score, so it is no baseline.`);
}

/** JSON with a line for each task, sorted and without ids or times, so that a diff shows only the scores that moved. */
export function baselineText(results: RunResults): string {
  const { run, name, simulated, sources, tasks } = results;
  requireBaseline(
    run,
    tasks.some((task) => task.scored > 0),
  );
  const fields = (values: object, indent: string): string[] =>
    Object.entries(values).map(([key, value]) => `${indent}"${key}": ${JSON.stringify(value)},`);
  const blocks = sources.map((source, at) => {
    const lines = taskLines(results, at).map((line) => `        ${line}`);
    return ["    {", ...fields(source, "      "), '      "tasks": [', lines.join(",\n"), "      ]", "    }"].join("\n");
  });
  const head = fields(
    {
      rollgraph_baseline: FORMAT,
      name,
      model: run.frozen.model_label,
      simulated,
      ...(run.view && { score: run.view.score }),
    },
    "  ",
  );
  return ["{", ...head, '  "data_sources": [', blocks.join(",\n"), "  ]", "}", ""].join("\n");
}

export function baselineResults({
  name,
  simulated,
  score,
  data_sources,
}: Omit<Baseline, "rollgraph_baseline" | "model">): TaskResults {
  const tasks: TaskResult[] = [];
  let [low, high] = [Infinity, -Infinity];
  data_sources.forEach((source, at) => {
    for (const [identity, ...rollouts] of source.tasks) {
      const scores = rollouts.filter((score) => score !== null);
      for (const score of scores) [low, high] = [Math.min(low, score), Math.max(high, score)];
      const sum = scores.reduce((total, score) => total + score, 0);
      const counts = { scored: scores.length, sum, missing: rollouts.length - scores.length };
      tasks.push({ taskIndex: tasks.length, source: at, identity, label: null, ...counts });
    }
  });
  return {
    name,
    simulated,
    score,
    sources: data_sources.map(({ tasks: _tasks, ...source }) => source),
    range: low >= 0 && high <= 1 ? { low: 0, high: 1, unit: true } : { low, high, unit: false },
    tasks,
  };
}
