import { groupedBy } from "@/core/lists";
import type { TaskResult, TaskResults } from "./task-results";

export interface TaskPair {
  a: TaskResult;
  b: TaskResult;
}

type Side = Pick<TaskResults, "sources" | "tasks">;

// One input can be in several data sources. It pairs within a source of the same name first, then of the same data.
const SOURCE_KEYS = ["name", "dataset_hash", undefined] as const;

function isSameWork(a: Side, b: Side): boolean {
  const isSame = (task: TaskResult, other: TaskResult | undefined): boolean =>
    task.identity === other?.identity && a.sources[task.source]?.name === b.sources[other.source]?.name;
  return a.tasks.length === b.tasks.length && a.tasks.every((task, at) => isSame(task, b.tasks[at]));
}

/** The tasks that both sides have, scored or not, in B's order. No task is used twice. */
export function pairTasks(a: Side, b: Side): TaskPair[] {
  if (isSameWork(a, b)) return b.tasks.map((task, at) => ({ a: a.tasks[at] as TaskResult, b: task }));
  const partners = Array<TaskResult | undefined>(b.tasks.length).fill(undefined);
  let unpaired = a.tasks;
  for (const field of a.sources.length > 1 || b.sources.length > 1 ? SOURCE_KEYS : [undefined]) {
    const keyOf = ({ sources }: Side, { source, identity }: TaskResult): string =>
      field ? `${sources[source]?.[field]}\0${identity}` : identity;
    const waiting = groupedBy(unpaired.toReversed(), (task) => keyOf(a, task));
    b.tasks.forEach((task, at) => (partners[at] ??= waiting.get(keyOf(b, task))?.pop()));
    unpaired = [...waiting.values()].flatMap((stack) => stack.reverse());
  }
  return b.tasks.flatMap((task, at) => (partners[at] ? { a: partners[at], b: task } : []));
}

export function isScoredPair({ a, b }: TaskPair): boolean {
  return a.scored > 0 && b.scored > 0;
}

/** The pairs under the two data sources that they come from. */
export function bySources(pairs: readonly TaskPair[]): { a: number; b: number; pairs: TaskPair[] }[] {
  const groups = groupedBy(pairs, ({ a, b }) => b.source * 2 ** 20 + a.source);
  return [...groups.values()].map((own) => ({ a: own[0]?.a.source ?? 0, b: own[0]?.b.source ?? 0, pairs: own }));
}
