import { InputError, messageOf, PauseError } from "@/core/errors";
import { registerBuiltInProviders } from "@/server/models/providers/register";
import { changeJob, findJob, listActiveJobs } from "@/server/store/jobs";
import { findRun } from "@/server/store/runs";
import type { Store } from "@/server/store/store";
import { isDiskFull, isStoreFault, withStoreRetries } from "@/server/store/store-faults";
import { redact, redactJson } from "@/server/system/redact";
import { repeat } from "@/server/system/repeat";
import { loadPlugins } from "../plugins/load-plugins";
import { pluginFiles } from "../plugins/plugin-files";
import { lookForAbandonedAgents } from "../rollout/never-settles";
import { openRunEnvironment } from "../rollout/run-environment";
import { loadRunCode } from "../runner/load-run-code";
import { JobContext, type JobSetup, type JobWork } from "./job-context";
import { BudgetSpentError } from "./job-meter";

const WATCH_MS = 250;
const STOPPED = new Error("The job was stopped.");

export type JobKinds = Record<string, () => Promise<JobWork>>;

const storeTrouble = (error: unknown): string =>
  `The store could not be written: ${messageOf(error).trim().split("\n").at(-1)}`;

async function loadCode({ store, job, run, environments }: JobSetup): Promise<void> {
  if (job.plan.rollsOut) {
    if (Object.keys(run.frozen.code).length > 0) lookForAbandonedAgents();
    // Putting the files back mends it, so the work so far is kept.
    return loadRunCode(store, run, environments.run).catch((error: unknown) => {
      throw new PauseError(`The run's agent cannot run here. ${messageOf(error)}`);
    });
  }
  registerBuiltInProviders();
  await loadPlugins(pluginFiles(store.home, job.plan.origin));
}

/** Stores progress, and stops the work once the job is paused, cancelled, deleted or another's. */
async function watch({ store, job, holder, stop }: JobSetup, context: JobContext): Promise<void> {
  await repeat(WATCH_MS, stop.signal, async () => {
    try {
      await context.flush();
      const now = (await withStoreRetries(() => listActiveJobs(store))).find(({ id }) => id === job.id);
      if (now?.status !== "running" || now.holder !== holder || now.owner !== holder) stop.abort(STOPPED);
    } catch (error) {
      // Nothing may be spent that the store cannot be told of.
      stop.abort(new PauseError(storeTrouble(error)));
    }
  });
}

/** Works on a job that `holder` holds, until it ends or is stopped, and stores how it ended. */
export async function driveJob(
  store: Store,
  jobId: string,
  kinds: JobKinds,
  { holder, take, signal }: Pick<JobSetup, "holder" | "take"> & { signal: AbortSignal },
): Promise<void> {
  const job = await findJob(store, jobId);
  if (!job) return;
  const mine = { holder, owner: holder, status: ["running" as const] };
  const run = await findRun(store, job.runId);
  if (!run) return void (await changeJob(store, jobId, mine, { status: "cancelled" }));
  const stop = new AbortController();
  if (signal.aborted) return;
  signal.addEventListener("abort", () => stop.abort(STOPPED));
  const environments = {
    run: openRunEnvironment(store, jobId, run.frozen.origin),
    own: openRunEnvironment(store, jobId, job.plan.origin),
  };
  const setup = { store, job, run, holder, environments, stop, take };
  const context = new JobContext(setup);
  const watching = watch(setup, context);

  async function work(): Promise<unknown> {
    const kind = kinds[setup.job.kind];
    if (!kind) throw new PauseError(`This version of Rollgraph does not know jobs of the kind "${setup.job.kind}".`);
    await loadCode(setup);
    return (await kind())(context, setup.job.plan.input);
  }
  const [outcome] = await Promise.allSettled([work()]);
  const cause: unknown = stop.signal.aborted ? stop.signal.reason : outcome.status === "rejected" && outcome.reason;
  stop.abort(STOPPED);
  await watching;
  await Promise.all([environments.run.close(), environments.own.close()]);
  await context.flush().catch(() => undefined);

  if (cause === STOPPED) return;
  const end = (change: Parameters<typeof changeJob>[3]): Promise<unknown> =>
    withStoreRetries(() => changeJob(store, jobId, mine, change));
  if (cause === false && outcome.status === "fulfilled")
    return void (await end({ status: "finished", result: redactJson(outcome.value ?? null) }));
  if (isDiskFull(cause) && isStoreFault(cause))
    return void (await end({ status: "paused", message: storeTrouble(cause) }));
  // The job's own use of the store is not safe to repeat, so its supervisor starts it again from what it has saved.
  if (isStoreFault(cause)) throw new Error(storeTrouble(cause));
  // Only bad input is final. After anything else, what was paid for is kept for a resume.
  const advice = cause instanceof BudgetSpentError ? " Resume it with a larger one." : "";
  const status = cause instanceof InputError ? "failed" : "paused";
  await end({ status, message: redact(messageOf(cause)) + advice });
}
