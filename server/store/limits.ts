import { z } from "zod";
import { DEFAULT_JSON_DEPTH, MOST_JSON_DEPTH } from "@/core/yaml-text";
import { InputError } from "@/core/errors";
import { mergeFields, withoutClashes } from "@/core/merge-edits";
import { parseInput, strictObject } from "@/core/parse-input";
import { readSetting, updateSetting, writeSetting } from "./settings";
import type { Store } from "./store";

const MIB = 2 ** 20;
const limit = (fallback: number, title: string, most = Number.MAX_SAFE_INTEGER): z.ZodDefault<z.ZodNumber> =>
  z.number().int().positive().max(most).default(fallback).meta({ title });

export const limitsSchema = strictObject({
  graph_nodes: limit(500, "Nodes in a graph"),
  graph_edges: limit(2000, "Edges in a graph"),
  graph_depth: limit(16, "Depth of nested components"),
  dataset_bytes: limit(2048 * MIB, "Bytes in a dataset, unpacked"),
  dataset_rows: limit(1_000_000, "Rows in a dataset"),
  dataset_row_bytes: limit(16 * MIB, "Bytes in a row", 256 * MIB),
  attachment_bytes: limit(32 * MIB, "Bytes in an image or a PDF", 256 * MIB),
  attachment_pixels: limit(100_000_000, "Pixels in an image"),
  json_depth: limit(DEFAULT_JSON_DEPTH, "Depth of nested JSON", MOST_JSON_DEPTH),
  task_folder_bytes: limit(1024 * MIB, "Bytes in a task's folder"),
  task_folder_files: limit(100_000, "Files in a task's folder"),
  run_trajectories: limit(1_000_000, "Trajectories in a run", 2 ** 24),
  run_concurrency: limit(2048, "Concurrency of a run"),
  runs_at_once: limit(8, "Runs at once, on each server, worker or command"),
  group_rows: limit(10_000, "Rows in a request for groups"),
  trace_spans: limit(50_000, "Spans in a trace", 1_000_000),
  trace_depth: limit(1000, "Depth of a trace"),
  trace_days: z.number().nonnegative().default(0).meta({ title: "Days to keep an incoming trace (0: always)" }),
  request_bytes: limit(32 * MIB, "Bytes in an API request or a provider's reply", 256 * MIB),
});

export type Limits = z.output<typeof limitsSchema>;

export const DEFAULT_LIMITS: Limits = limitsSchema.parse({});

export async function readLimits(store: Store): Promise<Limits> {
  const stored = await readSetting(store, "limits");
  return stored ? parseInput(limitsSchema, stored, "the stored limits") : { ...DEFAULT_LIMITS };
}

export function saveLimits(store: Store, limits: Limits): Promise<void> {
  return writeSetting(store, "limits", limits);
}

/** Saves the limits that differ from `base`, and leaves the others as they are now. */
export function editLimits(store: Store, base: Limits, edited: Limits): Promise<Limits> {
  return updateSetting(store, "limits", (stored) =>
    withoutClashes(mergeFields(base, edited, parseInput(limitsSchema, stored ?? {}, "the stored limits"))),
  );
}

/** The refusal for input past a stated limit. `what` reads as in "tasks.csv has more rows". */
export function pastLimit(what: string, name: keyof Limits, limits: Limits): InputError {
  return new InputError(`${what} than the limit of ${limits[name].toLocaleString("en")}. Raise ${name} in Settings.`);
}
