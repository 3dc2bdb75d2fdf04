import { type BenchmarkCheck, duplicateRows, FINDING_TITLES } from "@/core/benchmark-check";
import { counted } from "@/core/counted";
import { throwAt } from "@/core/errors";
import { modelFreeConfigSchema } from "@/core/run-config";
import { readCheck } from "@/server/results/analysis/benchmark-check";
import { readConfigFile } from "@/server/runs/config/read-config-file";
import { checkRuns, launchCheck } from "@/server/runs/control/launch-check";
import { localOrigin } from "@/server/system/permissions";
import { untilInterrupted } from "@/server/system/until-interrupted";
import { followRun } from "../follow-run";
import { EXIT_NOT_CLEAN, type JsonOption, printable, printJson } from "../output";
import { withServices } from "../with-services";

interface CheckFlags extends JsonOption {
  set?: string[];
  referenceKey?: string;
  withJudge?: boolean;
}

const LISTED = 20;

function printList(title: string, lines: string[]): void {
  console.log(`${title}: ${lines.length.toLocaleString("en")}`);
  for (const line of lines.slice(0, LISTED)) console.log(printable(`  ${line}`));
  if (lines.length > LISTED) console.log(`  and ${lines.length - LISTED} more, which --json lists`);
}

function printCheck(check: BenchmarkCheck): void {
  for (const key of ["oracle_fails", "nop_passes", "unchecked"] as const)
    printList(
      FINDING_TITLES[key],
      check[key].map(
        ({ data_source, row, input, reason }) => `${data_source}, row ${row} (${input.slice(0, 40)}): ${reason}`,
      ),
    );
  printList(
    "Duplicates",
    check.duplicates.map((group) => `${duplicateRows(group)}: ${group.input.slice(0, 80)}`),
  );
  const ending = check.passed ? "No fault was found." : "The benchmark has faults.";
  console.log(printable(`\n${check.message ?? `${counted(check.tasks, "task")} checked. ${ending}`}`));
}

export async function check(file: string, flags: CheckFlags): Promise<void> {
  const config = readConfigFile(file, flags.set, modelFreeConfigSchema);
  const request = { config, reference_key: flags.referenceKey, with_judge: flags.withJudge };
  const result = await withServices(async (services) => {
    await services.supervisor.start({ role: "cli", works: true });
    const checkId = await launchCheck(services, localOrigin(file), request).catch(throwAt(file));
    const interrupted = untilInterrupted();
    await services.hosts.close();
    for (const { id } of Object.values(await checkRuns(services.store, checkId)))
      await followRun(services, id, interrupted);
    return readCheck(services.store, checkId);
  });
  if (!result.passed) process.exitCode = EXIT_NOT_CLEAN;
  if (flags.json) printJson(result);
  else printCheck(result);
}
