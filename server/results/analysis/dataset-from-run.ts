import { InputError } from "@/core/errors";
import type { JsonObject, JsonValue } from "@/core/json";
import { inPages } from "@/core/lists";
import type { Task } from "@/core/task";
import type { TrajectoryFilter } from "@/core/trajectory-filter";
import type { RunRecord, TrajectoryRecord } from "@/core/run-record";
import { scanRows } from "@/server/store/dataset-rows";
import { findDataset, getDataset } from "@/server/store/datasets";
import type { StoredDataset } from "@/core/stored-dataset";
import { viewRun } from "@/server/store/score-views";
import type { Store } from "@/server/store/store";
import { readStoredTasks } from "@/server/store/tasks";
import { cutShort, requireStillThere } from "@/server/store/whole-reads";
import { inRowOrder } from "./row-order";
import { selectTrajectories } from "./select-trajectories";

type PlacedTrajectory = Pick<TrajectoryRecord, "taskIndex" | "source">;
import { storeRows } from "@/server/datasets/add-dataset";
import { type Mapping, mappingOf } from "@/core/dataset-config";
import { withMapping } from "@/server/datasets/open-tasks";
import { identityCounter, inputHashOf, sameTaskColumn } from "@/server/datasets/task-identity";
import { merged } from "@/server/datasets/row-keys";
import { noteSpelling } from "@/server/datasets/formats/label-spelling";
import type { SourceRow } from "@/server/datasets/formats/source-row";

interface Rows {
  rows: AsyncIterable<SourceRow>;
  mapping: Mapping;
}

const TASKS_AT_ONCE = 200;
/** Each is read by the mapping's key of that name, as `tools` is by `tools_key`. */
const EXTRA_COLUMNS = ["tools", "tool_results", "user_turns"] as const;

async function* tasksOf(store: Store, run: RunRecord, chosen: readonly PlacedTrajectory[]): AsyncGenerator<Task> {
  const indexes = [...new Set(chosen.map(({ taskIndex }) => taskIndex))];
  for (const some of inPages(indexes, TASKS_AT_ONCE)) {
    const found = await readStoredTasks(store, run.id, some);
    if (found.size < some.length) throw cutShort("A part of the run");
    yield* some.flatMap((index) => found.get(index) ?? []);
  }
  await requireStillThere(store, run.id);
}

/** The rows as they are in the stored dataset that the run used, so that new runs pair up with it. */
async function originalRows(
  store: Store,
  run: RunRecord,
  chosen: readonly PlacedTrajectory[],
): Promise<Rows | undefined> {
  const source = chosen[0]?.source ?? 0;
  const { dataset_id: id, version } = run.frozen.sources[source]?.dataset ?? {};
  const config = run.frozen.sources[source]?.config?.dataset;
  if (
    id === undefined ||
    !config ||
    config.join ||
    chosen.some((each) => each.source !== source) ||
    !(await findDataset(store, id))
  )
    return undefined;
  const dataset = await getDataset(store, id, version);
  const identities = new Map<number, string>();
  for await (const { row, identity } of tasksOf(store, run, chosen)) identities.set(row, identity);
  const seen = new Map<string, number>();
  async function* rows(): AsyncGenerator<SourceRow> {
    for await (const { row, json } of scanRows(store, dataset.id, dataset.version)) {
      const identity = identities.get(row);
      if (identity === undefined) continue;
      const hash = inputHashOf(identity);
      const occurrence = seen.get(hash) ?? 0;
      seen.set(hash, occurrence + 1);
      const data = { ...sameTaskColumn(`${hash}-${occurrence}`, identity), ...(JSON.parse(json) as JsonObject) };
      noteSpelling(data, json);
      yield { data, place: `row ${row}` };
    }
  }
  return { rows: rows(), mapping: mappingOf(withMapping(config, dataset.mapping)) };
}

/** Rows put together again from the run's own tasks, with their prompts as they were sent. */
async function rebuiltRows(store: Store, run: RunRecord, chosen: readonly PlacedTrajectory[]): Promise<Rows> {
  const [taken, hidden] = [new Set<string>(), new Set<string>()];
  let [hasLabels, hasPrompts] = [false, false];
  const extras = new Set<(typeof EXTRA_COLUMNS)[number]>();
  for await (const task of tasksOf(store, run, chosen)) {
    for (const key of Object.keys(task.metadata)) taken.add(key);
    for (const key of Object.keys(task.hidden)) hidden.add(key);
    for (const field of EXTRA_COLUMNS) if (task[field]) extras.add(field);
    hasLabels ||= task.label !== null;
    hasPrompts ||= task.prompt.length > 0;
  }
  if (!hasPrompts) throw new InputError("None of these trajectories records what it was asked, so there are no tasks.");
  const free = (name: string): string => (taken.has(name) || hidden.has(name) ? free(`task_${name}`) : name);
  const [inputKey, labelKey] = [free("input"), free("label")];
  async function* rows(): AsyncGenerator<SourceRow> {
    const identityOf = identityCounter();
    for await (const task of tasksOf(store, run, chosen)) {
      const { row, identity, prompt, label, metadata, hidden: secrets } = task;
      const [only] = prompt;
      // A trace may record no question, and one such row would keep the whole dataset from being run.
      if (!only) continue;
      const input =
        prompt.length === 1 && only.role === "user" && typeof only.content === "string" ? only.content : prompt;
      const data = {
        [inputKey]: input,
        ...(hasLabels && { [labelKey]: label }),
        ...Object.fromEntries([...extras].map((field) => [free(field), task[field] ?? null])),
        ...merged(metadata, secrets),
        ...sameTaskColumn(identityOf(input as JsonValue), identity),
      };
      if (task.label_json)
        noteSpelling(data as JsonObject, `{${JSON.stringify(labelKey)}:${task.label_json}}`, [labelKey]);
      yield { data: data as JsonObject, place: `row ${row}` };
    }
  }
  const mapping = {
    input_key: inputKey,
    ...(hasLabels && { label_key: labelKey }),
    ...Object.fromEntries([...extras].map((field) => [`${field}_key`, free(field)])),
    ...(hidden.size > 0 && { hidden_keys: [...hidden] }),
  };
  return { rows: rows(), mapping };
}

/** A dataset of the tasks that have a trajectory in the filter, each once. */
export async function datasetFromRun(
  store: Store,
  runId: string,
  filter: TrajectoryFilter,
  name?: string,
  score?: string,
): Promise<StoredDataset> {
  const run = await viewRun(store, runId, score);
  const selection = await selectTrajectories(store, run, filter);
  const { task_index, source } = selection.table.counts;
  const chosen = Array.from(await inRowOrder(store, run.id, selection), (at) => ({
    taskIndex: task_index[at] ?? 0,
    source: source[at] ?? 0,
  }));
  if (chosen.length === 0) throw new InputError("No trajectory of this run matches, so there are no tasks to keep.");
  const { rows, mapping } = (await originalRows(store, run, chosen)) ?? (await rebuiltRows(store, run, chosen));
  return storeRows(store, rows, { name: name ?? `${run.name}-tasks`, note: `From the run ${run.name}`, mapping });
}
