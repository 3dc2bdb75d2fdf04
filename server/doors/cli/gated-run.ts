import { accessSync, constants, existsSync, mkdirSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError, messageOf } from "@/core/errors";
import type { Gate, GateResult } from "@/server/results/gate/judge-run";
import { loadBaseline } from "@/server/results/gate/load-baseline";
import type { ReportFormat } from "@/server/results/reports/report-formats";
import type { RunReport } from "@/server/results/reports/run-report";
import { REPORT_WRITERS } from "@/server/results/reports/write-report";
import type { Store } from "@/server/store/store";
import type { GateFlags } from "./gate-flags";
import { EXIT_NOT_CLEAN, noticeText, printable } from "./output";
import { writeWhole } from "./write-whole";

interface ReportFile {
  format: ReportFormat;
  flag: string;
  path: string;
}

export interface GatePlan {
  gate?: Gate;
  files: ReportFile[];
}

function checkWritable({ flag, path }: ReportFile): void {
  try {
    if (path === "" || path.startsWith("--")) throw new Error("give it a file's path");
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory() || path.endsWith("/"))
      throw new Error("it is a folder");
    let nearest = resolve(path);
    while (!existsSync(nearest)) nearest = dirname(nearest);
    if (nearest !== resolve(path) && !statSync(nearest).isDirectory()) throw new Error(`${nearest} is not a folder`);
    accessSync(nearest, constants.W_OK);
  } catch (error) {
    throw new InputError(`${flag} ${path}: ${messageOf(error)}.`);
  }
}

/** Reads the baseline and tries the paths, so that no run is paid for and then lost to a typing mistake. */
export async function planGate(store: Store, flags: GateFlags): Promise<GatePlan> {
  const { minReward, noWorseThan, maxUnscored } = flags;
  const asked: (Omit<ReportFile, "path"> & { path?: string })[] = [
    { format: "junit", flag: "--junit", path: flags.junit },
    { format: "markdown", flag: "--markdown", path: flags.markdown },
    { format: "html", flag: "--html", path: flags.html },
    { format: "baseline", flag: "--save-baseline", path: flags.saveBaseline },
  ];
  const files = asked.filter((file): file is ReportFile => file.path !== undefined);
  for (const file of files) {
    checkWritable(file);
    const first = files.find(({ path }) => resolve(path) === resolve(file.path));
    if (first !== file) throw new InputError(`${first?.flag} and ${file.flag} both name ${file.path}.`);
    if (file.format !== "baseline" && noWorseThan !== undefined && resolve(noWorseThan) === resolve(file.path))
      throw new InputError(`${file.flag} would overwrite the baseline ${noWorseThan}.`);
  }
  if ([minReward, noWorseThan, maxUnscored].every((flag) => flag === undefined)) return { files };
  const baseline = noWorseThan === undefined ? undefined : await loadBaseline(store, noWorseThan, flags.score);
  return { gate: { minReward, baseline, maxUnscored }, files };
}

/** One file that cannot be written costs neither the others nor the summary. */
export async function writeReportFiles(report: RunReport, files: readonly ReportFile[]): Promise<void> {
  for (const { format, path } of files) {
    try {
      if (format === "baseline" && report.gate?.passed === false) throw new Error("The gate was missed.");
      const text = REPORT_WRITERS[format].write(report);
      mkdirSync(dirname(path), { recursive: true });
      await writeWhole(path, text);
      console.error(printable(`Wrote ${path}`));
    } catch (error) {
      console.error(printable(`Did not write ${path}. ${messageOf(error)}`));
      process.exitCode = EXIT_NOT_CLEAN;
    }
  }
}

export function gateLines({ passed, score, checks, comparison }: GateResult): string {
  const lines = [
    `Gate${score === undefined ? "" : ` on "${score}"`}: ${passed ? "passed" : "missed"}`,
    ...checks.map((each) => `  ${each.passed ? "pass" : "MISS"}  ${each.message}`),
    ...(comparison?.notices ?? []).map((notice) => `  note  ${noticeText(notice)}`),
  ];
  return printable(lines.join("\n"));
}
