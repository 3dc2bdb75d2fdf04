import { inPages } from "@/core/lists";
import { giveWay } from "@/server/system/give-way";
import { only, type Ordinals, ordinalsWhere } from "../analysis/ordinals";
import { isFinished, type RunTable, STATUS } from "../analysis/run-table";
import type { GateResult } from "../gate/judge-run";
import { type Markup, markup } from "./markup";
import { type ReportRow, reportRows } from "./report-rows";
import type { RunReport } from "./run-report";

const ROWS_PER_READ = 500;

interface Tally {
  tests: number;
  failures: number;
  errors: number;
  skipped: number;
  ms: number;
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

function tallyOf(table: RunTable, ordinals: Ordinals, checks: GateResult["checks"] = []): Tally {
  const missed = checks.filter((check) => !check.passed).length;
  const tally = { tests: ordinals.length + checks.length, failures: missed, errors: 0, skipped: 0, ms: 0 };
  for (const at of ordinals) {
    if (!isFinished(table, at)) tally.skipped++;
    else if (table.status[at] !== STATUS.scored) tally.errors++;
    else if (table.counts.correct[at] !== 1) tally.failures++;
    tally.ms += table.counts.duration_ms[at] ?? 0;
  }
  return tally;
}

function attributes(name: string, { tests, failures, errors, skipped, ms }: Tally): Markup {
  return markup`name="${name}" tests="${tests}" failures="${failures}" errors="${errors}" skipped="${skipped}" time="${seconds(ms)}"`;
}

function testCase(suite: string, name: string, ms: number, outcome: Markup | false): Markup {
  return markup`    <testcase classname="${suite}" name="${name}" time="${seconds(ms)}">${outcome}</testcase>\n`;
}

function outcomeOf({ id, status, correct, score, reason, input, label, answer }: ReportRow): Markup | false {
  const details = `Input: ${input}\nExpected: ${label}\nAnswer: ${answer}\nTrajectory: ${id}`;
  if (status === "unscored" || status === "failed")
    return markup`<error type="${status}" message="${reason}">${details}</error>`;
  if (status !== "scored") return markup`<skipped message="${status}"/>`;
  return (
    !correct && markup`<failure type="incorrect" message="${`Scored ${score}. ${reason}`.trim()}">${details}</failure>`
  );
}

/** A suite for the gate's checks and one for each data source, with a test case for every trajectory. */
export async function* junitReport({ store, summary, results, gate }: RunReport): AsyncGenerator<string> {
  const { table } = results.view;
  const all = ordinalsWhere(table);
  yield markup`<?xml version="1.0" encoding="UTF-8"?>\n<testsuites ${attributes(summary.name, tallyOf(table, all, gate?.checks))}>\n`
    .text;
  if (gate) {
    const cases = gate.checks.map(({ check, passed, message }) =>
      testCase(
        "gate",
        check,
        0,
        passed ? markup`<system-out>${message}</system-out>` : markup`<failure type="gate" message="${message}"/>`,
      ),
    );
    yield markup`  <testsuite ${attributes("gate", tallyOf(table, [], gate.checks))}>\n${cases}  </testsuite>\n`.text;
  }
  const sources = new Set<number>();
  for (const at of all) sources.add(table.counts.source[at] ?? 0);
  for (const source of sources) {
    const ordinals = only(all, (at) => table.counts.source[at] === source);
    const { name = "", mean_reward } = summary.data_sources[source] ?? {};
    const { run_id, model, simulated } = summary;
    const properties = Object.entries({ run_id, model, simulated, mean_reward }).map(
      ([key, value]) => markup`<property name="${key}" value="${String(value ?? "")}"/>`,
    );
    yield markup`  <testsuite ${attributes(name, tallyOf(table, ordinals))}>\n    <properties>${properties}</properties>\n`
      .text;
    for (const some of inPages(ordinals, ROWS_PER_READ)) {
      await giveWay();
      const rows = await reportRows(store, results, some);
      yield markup`${rows.map((row) => testCase(name, row.title, row.duration_ms, outcomeOf(row)))}`.text;
    }
    yield "  </testsuite>\n";
  }
  yield "</testsuites>\n";
}
