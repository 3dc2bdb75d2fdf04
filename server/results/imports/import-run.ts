import { basename } from "node:path";
import { InputError } from "@/core/errors";
import type { JsonObject } from "@/core/json";
import { REMOTE } from "@/core/origin";
import { type AddOptions, withoutExtension } from "@/server/datasets/add-dataset";
import { type FileToRead, openSource, type ReadOptions, readRows } from "@/server/datasets/read-rows";
import { RowTally } from "@/server/datasets/row-tally";
import { placed } from "@/server/datasets/formats/source-row";
import { warningList } from "@/server/datasets/warnings";
import { pastLimit, readLimits } from "@/server/store/limits";
import { deleteRun, markLooseRows, unmarkLooseRows } from "@/server/store/delete-run";
import { appendRecorded, type RecordedTrajectory } from "@/server/store/recorded-trajectories";
import { createRun, updateRun } from "@/server/store/runs";
import type { Store } from "@/server/store/store";
import { newId } from "@/server/system/ids";
import { atifRows, isAtif } from "./atif-rows";
import { chatRows } from "./chat-rows";
import type { ImportKeys } from "./import-keys";
import type { ImportedTrajectory, RowReader } from "./imported-trajectory";
import { openInspectLog } from "./inspect-log";
import { inspectRows } from "./inspect-rows";
import { labelKeys } from "./keyed-fields";
import { isOwnCsvRow, ownCsvRows } from "./own-csv";
import { isOwnLine, ownLines } from "./own-lines";
import { PassMark } from "./pass-mark";
import { TaskGroups } from "./task-groups";
import { isTraceRow, traceRows, withWholeTraces } from "./otlp-rows";
import { traceSetup } from "@/server/runs/spans/trace-setup";

export interface ImportOptions extends Pick<AddOptions, "name" | "onProgress" | "signal"> {
  author?: string;
  keys?: ImportKeys;
  /** The lowest score that passes. */
  passMark?: number;
}

export interface ImportedRun {
  run_id: string;
  /** Which keys were guessed, and anything else that the user should check. */
  notes: string[];
  /** The scores are on a scale of their own and no pass mark was given, so nothing passes. */
  needs_pass_mark: boolean;
}

const BATCH_TRAJECTORIES = 200;
const BATCH_CHARS = 2 ** 21;
/** The share of the work that checking the file takes. */
const CHECKING = 0.3;

function readerFor(first: JsonObject, keys: ImportKeys): RowReader {
  if (isAtif(first)) return atifRows(keys);
  const namesOtherKeys = Object.values(keys).some(
    (key) => key !== undefined && !["messages", "reward", "label"].includes(key),
  );
  if (namesOtherKeys) return chatRows(keys);
  if (isOwnLine(first)) return ownLines();
  return isOwnCsvRow(first) ? ownCsvRows() : chatRows(keys);
}

/** Makes a run of a file's trajectories. The whole file is checked first, and an import that breaks leaves no run. */
export async function importRun(store: Store, file: FileToRead, options: ImportOptions = {}): Promise<ImportedRun> {
  const { keys = {}, signal } = options;
  const fileName = file.name ?? basename(file.path);
  const [limits, setup] = [await readLimits(store), await traceSetup(store)];
  const { warnings: notes, warn } = warningList();
  const log = await openInspectLog(await openSource(file, { limits }));

  async function eachTrajectory(
    from: number,
    to: number,
    visit: (trajectory: ImportedTrajectory, row: JsonObject) => Promise<void> | void,
  ): Promise<void> {
    let reader = log && placed(fileName, () => inspectRows(log.header, keys));
    let [rows, fraction] = [0, 0];
    // A lone ATIF document is one row, though it looks like a wrapper around its steps.
    const expectedColumns = ["steps", "scopeSpans", keys.messages_key ?? []].flat();
    const reading: ReadOptions = {
      limits,
      expectedColumns,
      spelledKeys: labelKeys(keys),
      warn,
      advance: (read) => (fraction = read),
    };
    const rowsOfFile = log
      ? log.samples(await openSource(file, reading))
      : withWholeTraces(() => readRows(file, reading), fileName);
    for await (const { data, place } of rowsOfFile) {
      signal?.throwIfAborted();
      if (++rows > limits.run_trajectories)
        throw pastLimit(`${fileName} has more trajectories`, "run_trajectories", limits);
      await placed(`${fileName}, ${place}`, () =>
        visit((reader ??= isTraceRow(data) ? traceRows(setup) : readerFor(data, keys)).read(data), data),
      );
      if (rows % BATCH_TRAJECTORIES === 0) options.onProgress?.({ rows, fraction: from + fraction * (to - from) });
    }
    if (rows === 0) throw new InputError(`${fileName} has no samples.`);
    for (const note of placed(fileName, () => reader?.finish?.() ?? [])) warn(note);
  }

  const dataset = { name: fileName, hash: "" };
  const groups = new TaskGroups({ name: withoutExtension(fileName), dataset });
  const [tally, models] = [new RowTally(), new Set<string>()];
  const passMark = new PassMark(options.passMark);
  let simulated = false;
  let price_list: string | undefined;
  await eachTrajectory(0, CHECKING, (trajectory, row) => {
    groups.survey(trajectory);
    passMark.survey(trajectory);
    tally.add(row);
    if (trajectory.model) models.add(trajectory.model);
    simulated ||= trajectory.simulated === true;
    price_list ??= trajectory.priceList;
  });
  dataset.hash = tally.facts().hash;

  const { warnings } = passMark;
  const model_label = [...models].slice(0, 5).join(", ") || "unknown model";
  const frozen = { origin: REMOTE, model_label, simulated, sources: groups.sources, code: {}, warnings, price_list };
  const name = options.name ?? withoutExtension(fileName);
  const id = newId();
  await markLooseRows(store, id, { is_import: true });
  await createRun(store, { id, name, author: options.author, kind: "trial", status: "finished", frozen });
  try {
    const batch: RecordedTrajectory[] = [];
    let chars = 0;
    await eachTrajectory(CHECKING, 1, (trajectory, row) => {
      chars += JSON.stringify(row).length;
      if (batch.push(groups.place(passMark.apply(trajectory))) < BATCH_TRAJECTORIES && chars < BATCH_CHARS)
        return undefined;
      chars = 0;
      return appendRecorded(store, id, batch.splice(0)).then(() => undefined);
    });
    if (batch.length > 0) await appendRecorded(store, id, batch);
    await updateRun(store, id, { kind: "import", frozen });
  } catch (error) {
    await deleteRun(store, id);
    throw error;
  }
  await unmarkLooseRows(store, id);
  return { run_id: id, notes: [...warnings, ...notes], needs_pass_mark: passMark.isNeeded };
}
