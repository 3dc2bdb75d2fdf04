import { readFileSync, statSync } from "node:fs";
import { decodeText } from "@/core/decode-text";
import { InputError, messageOf, NotFoundError } from "@/core/errors";
import { isRecord } from "@/core/json";
import { isLive } from "@/core/outcomes";
import { parseInput } from "@/core/parse-input";
import { loadRunResults, type TaskResults } from "../compare/task-results";
import { findRun } from "@/server/store/runs";
import type { Store } from "@/server/store/store";
import { baselineResults, baselineSchema } from "./baseline-file";
import { viewOfRun } from "@/server/store/score-views";

const HOW_TO_WRITE = "Write one with `rollgraph report RUN --save-baseline FILE`.";

function readJson(file: string): unknown {
  try {
    return JSON.parse(decodeText(readFileSync(file), file));
  } catch (error) {
    throw new InputError(`${file} is not a baseline file: ${messageOf(error)}. ${HOW_TO_WRITE}`);
  }
}

async function fromRun(store: Store, id: string, score: string | undefined): Promise<TaskResults | undefined> {
  const run = await findRun(store, id);
  if (run && isLive(run)) throw new InputError(`The baseline ${id} is still ${run.status}. Let it finish first.`);
  return run && loadRunResults(store, await viewOfRun(store, run, score));
}

async function fromFile(store: Store, file: string, score: string | undefined): Promise<TaskResults> {
  if (!statSync(file, { throwIfNoEntry: false }))
    throw new InputError(`The baseline "${file}" is neither a run's id nor a file. ${HOW_TO_WRITE}`);
  const value = readJson(file);
  if (isRecord(value) && "rollgraph_baseline" in value) return baselineResults(parseInput(baselineSchema, value, file));
  // What `--json` printed has no scores by task, but it names its run.
  const runId = isRecord(value) && typeof value.run_id === "string" ? value.run_id : undefined;
  const named = runId === undefined ? undefined : await fromRun(store, runId, score);
  const fault = runId === undefined ? "is not a baseline file" : "is the summary of a run that is not in this store";
  if (!named) throw new InputError(`${file} ${fault}. ${HOW_TO_WRITE}`);
  return named;
}

/** `reference` is a run's id or a file's path, so it must come from this machine's user, never from a request. */
export async function loadBaseline(store: Store, reference: string, score?: string): Promise<TaskResults> {
  return checked(
    (await fromRun(store, reference, score)) ?? (await fromFile(store, reference, score)),
    reference,
    score,
  );
}

export async function loadRunBaseline(store: Store, runId: string, score?: string): Promise<TaskResults> {
  const baseline = await fromRun(store, runId, score);
  if (!baseline) throw new NotFoundError(`No run has the id "${runId}", so it is no baseline.`);
  return checked(baseline, runId, score);
}

function checked(baseline: TaskResults, reference: string, score: string | undefined): TaskResults {
  if (baseline.score !== score) {
    const [held, asked] = [baseline.score, score].map((name) => (name ? `the score "${name}"` : "the primary score"));
    throw new InputError(
      `The baseline ${reference} holds ${held}, and the gate is on ${asked}. Give both the same --score.`,
    );
  }
  if (!baseline.tasks.some((task) => task.scored > 0))
    throw new InputError(`The baseline ${reference} has no scored task.`);
  return baseline;
}
