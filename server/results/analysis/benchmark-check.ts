import { createHash } from "node:crypto";
import type { BenchmarkCheck, CheckFinding, Duplicates } from "@/core/benchmark-check";
import { asText, stableJson } from "@/core/json";
import { attachmentsIn, textOf } from "@/core/messages";
import { isLive } from "@/core/outcomes";
import type { RunRecord, TrajectoryRecord } from "@/core/run-record";
import { inputOf, LETTERED_OPTIONS, type Task } from "@/core/task";
import { inputHashOf } from "@/server/datasets/task-identity";
import { checkRuns } from "@/server/runs/control/launch-check";
import { countTrajectories } from "@/server/store/run-transitions";
import type { Store } from "@/server/store/store";
import { readTrajectories } from "@/server/store/trajectory-records";

const READ_AT_ONCE = 200;
const SHOWN_CHARS = 200;

type Findings = Pick<BenchmarkCheck, "oracle_fails" | "nop_passes" | "unchecked" | "duplicates">;

const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();
const start = (text: string): string =>
  oneLine(text.slice(0, 4 * SHOWN_CHARS))
    .slice(0, SHOWN_CHARS)
    .toWellFormed();
const hashOf = (value: unknown): string => createHash("sha256").update(stableJson(value)).digest("base64");

/** What a task asks and what it takes for right, whichever letters a shuffle gave its options. */
export function essenceOf(task: Task): { asked: string; right: string } {
  const { identity, prompt, tools, user_turns, label, hidden, metadata, harbor } = task;
  const options = hidden[LETTERED_OPTIONS];
  if (Array.isArray(options)) {
    const texts = (asText(label).match(/[A-Z]/g) ?? []).map((letter) => asText(options[letter.charCodeAt(0) - 65]));
    return { asked: inputHashOf(identity), right: hashOf(texts.sort()) };
  }
  const messages = prompt.map((each) => [each.role, oneLine(textOf(each)).normalize(), attachmentsIn(each)]);
  // The same words ask for other work in another sandbox.
  const setting = [tools, user_turns, harbor?.environment, metadata.sandbox_files, metadata.sandbox_setup];
  return {
    asked: hashOf([messages, JSON.parse(JSON.stringify(setting))]),
    right: hashOf(harbor?.verifier.files ?? asText(label).trim()),
  };
}

async function* trajectoriesOf(store: Store, { id, total }: RunRecord): AsyncGenerator<TrajectoryRecord> {
  for (let from = 0; from < total; from += READ_AT_ONCE) {
    const ordinals = Array.from({ length: Math.min(READ_AT_ONCE, total - from) }, (_, at) => from + at);
    yield* await readTrajectories(store, id, ordinals, { blobs: "references" });
  }
}

async function findingsOf(store: Store, oracle: RunRecord, nop: RunRecord): Promise<Findings> {
  const found: Findings = { oracle_fails: [], nop_passes: [], unchecked: [], duplicates: [] };
  const alike = new Map<string, Duplicates & { right: string }>();
  const uncheckedOrdinals = new Set<number>();
  for (const run of [oracle, nop]) {
    for await (const { id, ordinal, source, task, status, reward, cause } of trajectoriesOf(store, run)) {
      const place = { data_source: run.frozen.sources[source]?.name ?? "", row: task.row, trajectory_id: id };
      const finding: CheckFinding = {
        ...place,
        input: start(task.harbor ? `${task.harbor.name}: ${inputOf(task)}` : inputOf(task)),
        reason: start(cause ?? reward?.reason ?? ""),
      };
      if (status === "scored" && run === oracle && !reward?.correct) found.oracle_fails.push(finding);
      if (status === "scored" && run === nop && reward?.correct) found.nop_passes.push(finding);
      if ((status === "failed" || status === "unscored") && !uncheckedOrdinals.has(ordinal)) {
        uncheckedOrdinals.add(ordinal);
        found.unchecked.push(finding);
      }
      if (run === nop) continue;
      const { asked, right } = essenceOf(task);
      const group = alike.get(asked) ?? { tasks: [], input: finding.input, labels_differ: false, right };
      group.tasks.push(place);
      group.labels_differ ||= right !== group.right;
      alike.set(asked, group);
    }
  }
  found.duplicates = [...alike.values()].filter(({ tasks }) => tasks.length > 1).map(({ right: _, ...group }) => group);
  return found;
}

/** How far a check is, and once it has ended, what is wrong with the benchmark. */
export async function readCheck(store: Store, checkId: string): Promise<BenchmarkCheck> {
  const { oracle, nop } = await checkRuns(store, checkId);
  const runs = [oracle, nop];
  const isRunning = runs.some(isLive);
  const stopped = isRunning ? undefined : runs.find(({ status }) => status !== "finished");
  const counts = await Promise.all(runs.map(({ id }) => countTrajectories(store, id)));
  const found = isRunning
    ? { oracle_fails: [], nop_passes: [], unchecked: [], duplicates: [] }
    : await findingsOf(store, oracle, nop);
  return {
    check_id: checkId,
    status: isRunning ? "running" : stopped ? "stopped" : "finished",
    message: stopped ? (stopped.message ?? "The check was stopped before its end.") : null,
    passed: !isRunning && !stopped && Object.values(found).every((list) => list.length === 0),
    tasks: oracle.tasks,
    done: counts.reduce((sum, { scored = 0, unscored = 0, failed = 0 }) => sum + scored + unscored + failed, 0),
    oracle_run: oracle.id,
    nop_run: nop.id,
    ...found,
    warnings: [...new Set(runs.flatMap(({ frozen }) => frozen.warnings))],
  };
}
