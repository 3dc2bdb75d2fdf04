import { InputError } from "@/core/errors";
import type { JsonObject } from "@/core/json";
import type { Task } from "@/core/task";
import type { Origin } from "@/core/origin";
import { getDataset } from "../store/datasets";
import type { Store } from "../store/store";
import type { DatasetConfig, Mapping } from "@/core/dataset-config";
import { guessMapping } from "./guess-mapping";
import { openRows } from "./open-rows";
import { readTasks } from "./open-tasks";
import { keysOf } from "./row-keys";
import { shortened } from "./formats/shortened";

export interface MappingPreview {
  /** How many tasks a run would have. Null when the mapping has a fault. */
  tasks: number | null;
  first: Task[];
  warnings: string[];
  fault: string | null;
}

export interface ColumnPreview {
  /** With the keys of nested objects, as `outer.inner`. */
  columns: string[];
  /** The dataset's own mapping if it has one, or else a guess. */
  mapping: Mapping;
  /** A guess applies only once it is written into the config. */
  guessed: boolean;
}

const SHOWN_TASKS = 3;
const SAMPLED_ROWS = 50;
const MOST_COLUMNS = 500;
const MOST_ROWS_CHECKED = 20_000;

/** The count, if it follows from a stored dataset's size without reading it. */
async function knownCount(
  store: Store,
  { id, version, filter, offset = 0, limit = Infinity }: DatasetConfig,
): Promise<number | undefined> {
  if (id === undefined || (filter && Object.keys(filter).length > 0)) return undefined;
  return Math.max(0, Math.min(limit, (await getDataset(store, id, version)).rows - offset));
}

/** How many tasks a run on this dataset would have. */
export async function countTasks(store: Store, config: DatasetConfig, origin: Origin): Promise<number> {
  const known = await knownCount(store, config);
  if (known !== undefined) return known;
  let count = 0;
  await readTasks(store, { ...config, shuffle: false }, { origin }, async (batch) => void (count += batch.length));
  return count;
}

export async function previewColumns(store: Store, config: DatasetConfig, origin: Origin): Promise<ColumnPreview> {
  const source = await openRows(store, config, origin, () => undefined);
  const sample: JsonObject[] = [];
  for await (const { data } of source.rows) if (sample.push(data) >= SAMPLED_ROWS) break;
  const saved = source.mapping ?? {};
  const columns = [...new Set(sample.flatMap((row) => keysOf(row)))].slice(0, MOST_COLUMNS);
  const guessed = Object.keys(saved).length === 0;
  return { columns, mapping: guessed ? guessMapping(sample) : saved, guessed };
}

/** What a run would be given. A fault is part of the answer, since a form shows it while the user types. */
export async function previewTasks(store: Store, config: DatasetConfig, origin: Origin): Promise<MappingPreview> {
  const first: Task[] = [];
  let count = 0;
  try {
    const known = await knownCount(store, config);
    const isLarge = known !== undefined && known > MOST_ROWS_CHECKED;
    const { warnings } = await readTasks(
      store,
      isLarge ? { ...config, limit: SHOWN_TASKS } : config,
      { origin },
      async (batch) => {
        count += batch.length;
        first.push(...batch.slice(0, SHOWN_TASKS - first.length));
      },
    );
    return { tasks: known ?? count, first: first.map((task) => shortened(task)), warnings, fault: null };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { tasks: null, first: [], warnings: [], fault: error.message };
  }
}
