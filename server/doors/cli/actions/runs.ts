import { readConfig } from "@/core/config-text";
import { InputError, NotFoundError, throwAt } from "@/core/errors";
import { parseInput } from "@/core/parse-input";
import { sandboxConfigSchema } from "@/core/sandbox-config";
import { type Origin } from "@/core/origin";
import { localOrigin } from "@/server/system/permissions";
import { listRunSummaries, summarizeRun } from "@/server/results/analysis/summary";
import { modelConfigSchema } from "@/core/model-config";
import { runReport } from "@/server/results/reports/run-report";
import { cancelRun, pauseRun, removeRun, resumeRun } from "@/server/runs/control/control-run";
import { launchFork, launchRescore, launchRun } from "@/server/runs/control/launch-run";
import { readConfigFile } from "@/server/runs/config/read-config-file";
import { rewardBlockSchema } from "@/core/run-config";
import type { RunFilter } from "@/core/run-notes";
import { requirePlace } from "@/core/run-record";
import { recover } from "@/server/runs/supervisor/recover";
import type { Services } from "../../host/services";
import { getRun } from "@/server/store/runs";
import { followRun } from "../follow-run";
import type { GateFlags } from "../gate-flags";
import { planGate, writeReportFiles } from "../gated-run";
import { EXIT_NOT_CLEAN, type JsonOption, printable, printJson } from "../output";
import { isClean, printRuns, printSummary } from "../print-summary";
import { untilInterrupted } from "@/server/system/until-interrupted";
import { withServices } from "../with-services";
import { addScore, removeScore } from "@/server/runs/control/add-score";
import { scoreNameSchema } from "@/core/scores";
import { requireScore, viewRun } from "@/server/store/score-views";
import type { Gate } from "@/server/results/gate/judge-run";
import { launchAgainst } from "@/server/results/gate/launch-against";

interface WatchOptions extends JsonOption, GateFlags {
  worker: boolean;
}

export interface RunOptions extends WatchOptions {
  set?: string[];
  stopEarly?: boolean;
}

export interface ResumeFlags extends WatchOptions {
  retryFailed?: boolean;
  force?: boolean;
  maxCost?: number;
  maxTotalTokens?: number;
}

interface RescoreFlags extends WatchOptions {
  reward?: string;
  sandbox?: string;
  model?: string;
  as?: string;
  replace?: boolean;
}

interface ForkFlags extends WatchOptions {
  at?: number;
  content?: string;
  count: number;
}

/** Starts a run, watches it to its end, prints its summary and holds it to any gate. */
function watch(
  options: WatchOptions,
  begin: (services: Services, gate?: Gate) => Promise<{ run_id: string }>,
): Promise<void> {
  return withServices(async (services) => {
    const { gate, files } = await planGate(services.store, options);
    await services.supervisor.start({ role: "cli", works: options.worker });
    const onPrepared = (): Promise<void> => services.hosts.close({ mayBecomeRunner: options.worker });
    const { run_id } = await begin({ ...services, onPrepared }, gate);
    const interrupted = untilInterrupted();
    await services.hosts.close();
    try {
      await followRun(services, run_id, interrupted);
      // A scoring job's results are in the run that it scores.
      const { status, message, parentId, frozen } = await getRun(services.store, run_id);
      const added = frozen.rescore?.as;
      const [shown, score] = [added === undefined ? run_id : (parentId ?? run_id), options.score ?? added];
      const report = gate || files.length > 0 ? await runReport(services.store, shown, gate, score) : undefined;
      const summary = await summarizeRun(services.store, shown);
      await printSummary(services.store, summary, options, report?.gate);
      if (added !== undefined && status === "paused")
        console.error(printable(`The scoring is paused. ${message ?? ""}\nTo go on: rollgraph resume ${run_id}`));
      if (report) await writeReportFiles(report, files);
      const judged = score === undefined ? summary : await summarizeRun(services.store, shown, score);
      if (!(report?.gate?.passed ?? isClean(judged))) process.exitCode = EXIT_NOT_CLEAN;
    } catch (error) {
      // It did start, so this is no bad input.
      throw error instanceof NotFoundError ? new Error(`The run ${run_id} has been deleted.`) : error;
    }
  });
}

export async function run(file: string, options: RunOptions): Promise<void> {
  const config = readConfigFile(file, options.set);
  requireScore(config, options.score);
  if (options.stopEarly && options.noWorseThan === undefined)
    throw new InputError("--stop-early needs --no-worse-than, the baseline to tell the run from.");
  if (options.stopEarly && options.saveBaseline !== undefined)
    throw new InputError("--save-baseline needs every task, so it cannot go with --stop-early.");
  await watch(options, (services, gate) => {
    const launched =
      options.stopEarly && gate?.baseline
        ? launchAgainst(services, localOrigin(file), config, gate.baseline, gate.minReward)
        : launchRun(services, localOrigin(file), config);
    return launched.catch(throwAt(file));
  });
}

export function resume(runId: string, flags: ResumeFlags): Promise<void> {
  const { force, retryFailed: retry_failed, maxCost: max_cost, maxTotalTokens: max_total_tokens } = flags;
  return watch(flags, async (services) => {
    await viewRun(services.store, runId, flags.score);
    await resumeRun(services, runId, { force, retry_failed, max_cost, max_total_tokens });
    return { run_id: runId };
  });
}

/** A flag's value is a block in YAML or JSON, or short for a block with that one key. */
export function blockIn(flag: string, text: string, key: string): unknown {
  return /[{:]/.test(text) ? readConfig(text, { name: flag }) : { [key]: text };
}

export function rescore(runId: string, flags: RescoreFlags): Promise<void> {
  const reward =
    flags.reward === undefined
      ? undefined
      : parseInput(rewardBlockSchema, blockIn("--reward", flags.reward, "name"), "--reward");
  const sandbox = flags.sandbox
    ? parseInput(sandboxConfigSchema, blockIn("--sandbox", flags.sandbox, "type"), "--sandbox")
    : undefined;
  const model = flags.model
    ? parseInput(modelConfigSchema, blockIn("--model", flags.model, "connection"), "--model")
    : undefined;
  const as = flags.as === undefined ? undefined : parseInput(scoreNameSchema, flags.as, "--as");
  if (flags.replace && as === undefined) throw new InputError("--replace needs --as, the name of the score.");
  return watch({ ...flags, score: flags.score ?? as }, async (services) => {
    if (flags.score !== as) await viewRun(services.store, runId, flags.score);
    // A reward's plugin lies beside the run's config, or for a run that had none, in this folder.
    const { config, frozen } = await getRun(services.store, runId);
    const origin: Origin =
      config && frozen.origin.kind === "local" ? frozen.origin : { kind: "local", base_dir: process.cwd() };
    const request = { runId, reward, sandbox, model };
    if (as === undefined) return launchRescore(services, origin, request);
    return { run_id: (await addScore(services, origin, { ...request, as, replace: flags.replace })).job_id };
  });
}

export function fork(id: string, { at, content, count, ...options }: ForkFlags): Promise<void> {
  const place = requirePlace(id);
  if (count < 1) throw new InputError("--count must be at least 1.");
  if (content !== undefined && at === undefined) throw new InputError("--content needs --at, the step of the message.");
  const edit = content === undefined || at === undefined ? undefined : { kind: "message" as const, seq: at, content };
  return watch(options, (services) =>
    launchFork(services, { runId: place.runId, count, plan: { originals: [place.ordinal], at_seq: at, edit } }),
  );
}

export function list({ json, ...query }: JsonOption & RunFilter & { limit?: number }): Promise<void> {
  return withServices(async ({ store, supervisor }) => {
    // A run whose launcher was killed must not be listed as running.
    await recover(store, { id: supervisor.id });
    const summaries = await listRunSummaries(store, query);
    if (json) printJson(summaries);
    else if (summaries.length === 0 && Object.keys(query).some((key) => key !== "limit"))
      console.log("No run matches.");
    else printRuns(summaries);
  });
}

export function control(verb: "pause" | "cancel" | "delete", runId: string, options: JsonOption): Promise<void> {
  return withServices(async (services) => {
    await { pause: pauseRun, cancel: cancelRun, delete: removeRun }[verb](services, runId);
    if (verb !== "delete") await printSummary(services.store, await summarizeRun(services.store, runId), options);
    else if (options.json) printJson({ run_id: runId, deleted: true });
    else console.log(`Deleted the run ${runId}.`);
  });
}

export function dropScore(runId: string, name: string, options: JsonOption): Promise<void> {
  return withServices(async (services) => {
    await removeScore(services, runId, name);
    await printSummary(services.store, await summarizeRun(services.store, runId), options);
  });
}
