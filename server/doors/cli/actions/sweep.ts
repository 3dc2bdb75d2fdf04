import { requireScore } from "@/server/store/score-views";
import { localOrigin } from "@/server/system/permissions";
import { sweepResults } from "@/server/results/compare/leaderboard";
import { listRunSummaries, summarizeRun } from "@/server/results/analysis/summary";
import { launchSweep } from "@/server/runs/control/launch-run";
import { cancelSweep, pauseSweep, resumeSweep } from "@/server/runs/control/control-sweep";
import { markPaused } from "@/server/store/run-transitions";
import { sweepRuns } from "@/server/store/runs";
import { ConflictError } from "@/core/errors";
import type { Services } from "../../host/services";
import type { ResumeFlags } from "./runs";
import { followRun } from "../follow-run";
import { EXIT_NOT_CLEAN, type JsonOption, printable, printJson } from "../output";
import { printStandings } from "../print-comparison";
import { isClean, printRuns, printTroubles } from "../print-summary";
import { type SweepAxes, sweepConfigs } from "../sweep-configs";
import { untilInterrupted } from "@/server/system/until-interrupted";
import { withServices } from "../with-services";
import { earlyStopNote } from "@/core/summary";

interface SweepFlags extends SweepAxes, JsonOption {
  worker: boolean;
  score?: string;
  stopEarly?: boolean;
}

/** Starts a sweep's runs, watches them to their end, and ranks them. */
async function watchSweep(
  services: Services,
  flags: Omit<SweepFlags, keyof SweepAxes>,
  begin: () => Promise<{ sweep_id: string }>,
): Promise<void> {
  const { store, supervisor, hosts } = services;
  await supervisor.start({ role: "cli", works: flags.worker });
  const { sweep_id } = await begin();
  const interrupted = untilInterrupted();
  await hosts.close();
  const launched = await sweepRuns(store, sweep_id);
  const runIds = launched.map(({ id }) => id);
  console.error(`Sweep ${sweep_id}: ${runIds.length} runs`);
  // From the back of the queue, so that no run starts in the place of one that stops.
  const paused = interrupted.then(async () => {
    for (const runId of runIds.toReversed()) await markPaused(store, runId, "Interrupted.").catch(() => undefined);
  });
  for (const runId of runIds) await followRun(services, runId, paused);
  const runs = await Promise.all(runIds.map((runId) => summarizeRun(store, runId)));
  const results = await sweepResults(store, sweep_id, flags.score ?? launched[0]?.frozen.stop_early?.score);
  if (flags.json) printJson({ ...results, stopped_early: runs.some((run) => run.stopped_early), runs });
  else {
    printStandings(results.tables);
    for (const note of new Set(runs.flatMap((run) => earlyStopNote(run) ?? []))) console.log(note);
  }
  for (const summary of runs) await printTroubles(store, summary);
  if (!runs.every(isClean)) process.exitCode = EXIT_NOT_CLEAN;
}

export function sweep(file: string, flags: SweepFlags): Promise<void> {
  const configs = sweepConfigs(file, flags);
  for (const config of configs) requireScore(config, flags.score);
  return withServices((services) =>
    watchSweep(services, flags, () =>
      launchSweep(services, localOrigin(file), configs, { stop_early: flags.stopEarly, score: flags.score }),
    ),
  );
}

export function resume(sweepId: string, flags: ResumeFlags): Promise<void> {
  const { force, retryFailed: retry_failed, maxCost: max_cost, maxTotalTokens: max_total_tokens } = flags;
  return withServices((services) =>
    watchSweep(services, flags, async () => {
      await resumeSweep(services, sweepId, { force, retry_failed, max_cost, max_total_tokens }).catch(
        (error: unknown) => {
          // The other runs have been taken up, and are still to be watched.
          if (!(error instanceof ConflictError)) throw error;
          console.error(printable(error.message));
        },
      );
      return { sweep_id: sweepId };
    }),
  );
}

export function stop(verb: "pause" | "cancel", sweepId: string, { json }: JsonOption): Promise<void> {
  return withServices(async (services) => {
    await { pause: pauseSweep, cancel: cancelSweep }[verb](services, sweepId);
    const runs = (await listRunSummaries(services.store, { sweepId })).reverse();
    if (json) printJson({ sweep_id: sweepId, runs });
    else printRuns(runs);
  });
}
