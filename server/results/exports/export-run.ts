import { setImmediate as nextTurn } from "node:timers/promises";
import { inPages } from "@/core/lists";
import { asViewed, type RunRecord, type TrajectoryRecord } from "@/core/run-record";
import { readReviews } from "@/server/store/reviews";
import type { Store } from "@/server/store/store";
import { readTrajectories } from "@/server/store/trajectory-records";
import { cutShort, wholeOfRun } from "@/server/store/whole-reads";
import { loadRunTable } from "../analysis/load-run-table";
import { inRowOrder } from "../analysis/row-order";
import { selectTrajectories } from "../analysis/select-trajectories";
import { atifLines } from "./atif-lines";
import { csvHeader, csvLines } from "./csv-lines";
import { dpoLines } from "./dpo-lines";
import type { ExportFormat, ExportOptions } from "./export-options";
import type { Exporter } from "./exporter";
import { jsonlLines } from "./jsonl-lines";
import { rlLines } from "./rl-lines";
import { sftLines } from "./sft-lines";
import { scoreNames, viewOfRun } from "@/server/store/score-views";

export interface RunExport {
  fileName: string;
  /** The file, piece by piece. The next trajectories are read only when the last have been taken. */
  text: AsyncIterable<string>;
  /** Complete once the text has been read. */
  report: { lines: number; leftOut: Map<string, number> };
}

const TRAJECTORIES_AT_ONCE = 50;
const PIECE_CHARS = 2 ** 16;
const COMPARES_ROLLOUTS: ExportFormat[] = ["dpo", "rl"];

const TRAINS: ExportFormat[] = ["sft", "dpo", "rl"];

function exporterFor(format: ExportFormat, scores: readonly string[]): Exporter {
  return {
    jsonl: jsonlLines(),
    csv: csvLines(scores),
    sft: sftLines,
    dpo: dpoLines,
    rl: rlLines,
    atif: atifLines,
    "atif-harbor": atifLines,
  }[format];
}

async function* groups(
  store: Store,
  run: RunRecord,
  ordinals: Uint32Array,
  byTask: boolean,
): AsyncGenerator<TrajectoryRecord[]> {
  let group: TrajectoryRecord[] = [];
  for (const some of inPages(ordinals, TRAJECTORIES_AT_ONCE)) {
    const page = await readTrajectories(store, run.id, some);
    if (page.length < some.length) throw cutShort("A part of the run");
    for (const trajectory of page) {
      if (group.length > 0 && (!byTask || group[0]?.taskIndex !== trajectory.taskIndex)) {
        yield group;
        group = [];
      }
      group.push(trajectory);
    }
    await nextTurn();
  }
  if (group.length > 0) yield group;
}

/** Why an export would have no lines, or null if it has some. It reads only as far as the first of them. */
export async function whyEmpty({ text, report }: RunExport): Promise<string | null> {
  for await (const _ of text) if (report.lines > 0) return null;
  return describeLeftOut(report).join(" ") || "No trajectory matches.";
}

export function describeLeftOut({ leftOut }: RunExport["report"]): string[] {
  return [...leftOut].map(([what, count]) => `Left out ${what}: ${count}.`);
}

/** Chooses the trajectories at once, so that a bad filter is refused before anything is written. */
export async function exportRun(store: Store, run: RunRecord, options: ExportOptions): Promise<RunExport> {
  const { format } = options;
  const viewed = await viewOfRun(store, run, options.score);
  const scores = format === "csv" ? await scoreNames(store, run) : [];
  const chosen = await selectTrajectories(store, viewed, options.filter);
  // Each of a trainer's requests counts its rows from 0.
  const ordinals = run.kind === "training" ? chosen.ordinals : await inRowOrder(store, run.id, chosen);
  const { table } = await loadRunTable(store, run);
  const reviews = await readReviews(store, run.id, (ordinal) => table.counts.attempt[ordinal]);
  const report = { lines: 0, leftOut: new Map<string, number>() };
  const leftOut = (what: string): void => void report.leftOut.set(what, (report.leftOut.get(what) ?? 0) + 1);

  async function* text(): AsyncGenerator<string> {
    const exporter = exporterFor(format, scores);
    let piece = format === "csv" ? `${csvHeader(scores)}\n` : "";
    for await (const group of groups(store, run, ordinals, COMPARES_ROLLOUTS.includes(format))) {
      // A format that keeps the record keeps its primary reward in its place.
      const task = TRAINS.includes(format) ? group.map((each) => asViewed(viewed, each)) : group;
      for (const line of exporter(task, { run, options, reviews, leftOut })) {
        piece += `${typeof line === "string" ? line : JSON.stringify(line)}\n`;
        report.lines++;
      }
      if (piece.length < PIECE_CHARS) continue;
      yield piece;
      piece = "";
    }
    if (piece !== "") yield piece;
  }
  const extension = format === "jsonl" || format === "csv" ? format : `${format}.jsonl`;
  return { fileName: `${run.name}.${extension}`, text: wholeOfRun(store, run.id, text()), report };
}
