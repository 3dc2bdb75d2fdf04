import { setTimeout as sleep } from "node:timers/promises";
import { type Job, type JobBudget, jobBudgetSchema, type JobSpend } from "@/core/job";
import { parseInput } from "@/core/parse-input";
import { cancelJob, listJobs, pauseJob, resumeJob, showJob } from "@/server/runs/control/control-job";
import { getJob } from "@/server/store/jobs";
import { untilInterrupted } from "@/server/system/until-interrupted";
import type { Services } from "../../host/services";
import { EXIT_NOT_CLEAN, type JsonOption, printable, printJson, printTable, printWarnings } from "../output";
import { ProgressBar } from "../progress-bar";
import { withServices } from "../with-services";

const POLL_MS = 100;

export interface BudgetFlags {
  maxTrajectories?: number;
  maxCost?: number;
  maxTotalTokens?: number;
}

export interface ResumeFlags extends JsonOption {
  repeatTools?: boolean;
}

export function budgetIn({ maxTrajectories, maxCost, maxTotalTokens }: BudgetFlags): JobBudget {
  return parseInput(
    jobBudgetSchema,
    { trajectories: maxTrajectories, cost: maxCost, tokens: maxTotalTokens },
    "budget",
  );
}

export function spendText({ trajectories, model_calls, tokens, cost }: JobSpend): string {
  const counts = Object.entries({ trajectories, "model calls": model_calls, tokens })
    .filter(([unit, count]) => count > 0 || (unit !== "trajectories" && trajectories === 0))
    .map(([unit, count]) => `${Math.round(count).toLocaleString("en")} ${unit}`);
  return [...counts, cost === null ? "cost unknown" : `$${cost.toFixed(4)}`].join(", ");
}

/**
 * Starts or resumes a job in this process, and shows its progress on standard error until it stops. An interrupt pauses
 * it. Unless it finishes, this says why and sets the exit code.
 */
export async function followJob(services: Services, start: () => Promise<Job>): Promise<Job> {
  const { store, supervisor } = services;
  let isInterrupted = false;
  void untilInterrupted().then(() => (isInterrupted = true));
  await supervisor.start({ role: "cli", works: true });
  let job = await start();
  const { job_id: id, title, simulated, forecast, progress } = job;
  console.error(printable(`Job ${id}: ${title}${simulated ? " (simulated)" : ""}. Forecast: ${spendText(forecast)}.`));
  const bar = new ProgressBar(process.stderr, Math.max(1, progress.total));
  while (job.status === "running" && !isInterrupted) {
    if (bar.isDue) bar.show({ scored: job.progress.done });
    await sleep(POLL_MS);
    job = await showJob(store, id);
  }
  bar.clear();
  // A job that another process drives was only being watched.
  if (job.status === "running" && (await getJob(store, id)).owner === supervisor.id) await pauseJob(services, id);
  await supervisor.jobs.leave(id);
  job = await showJob(store, id);
  printWarnings(job.warnings);
  if (job.status === "finished") return job;
  process.exitCode = EXIT_NOT_CLEAN;
  console.error(printable(`The job ${job.status === "failed" ? "has" : "is"} ${job.status}. ${job.message ?? ""}`));
  if (job.status === "paused")
    console.error(`To go on: rollgraph job resume ${id}${job.asks_to_repeat_tools ? " --repeat-tools" : ""}`);
  return job;
}

async function printJob({ store }: Services, job: Job, { json }: JsonOption): Promise<void> {
  if (json) return printJson({ ...job, result: (await getJob(store, job.job_id)).result });
  const { progress, budget } = job;
  const caps = Object.entries(budget).map(([unit, cap]) => (unit === "cost" ? `$${cap}` : `${cap} ${unit}`));
  printTable(
    [job.job_id, `${job.title}${job.simulated ? " (simulated)" : ""}, on run ${job.run_id}`],
    [
      ["status", `${job.status}${job.message === null ? "" : `. ${job.message}`}`],
      ["progress", `${progress.done} of ${progress.total} ${progress.unit}`],
      ["spent", spendText(job.spent)],
      ["forecast", spendText(job.forecast)],
      ["budget", caps.join(", ") || "none"],
    ],
  );
}

export async function list(runId: string | undefined, { json }: JsonOption): Promise<void> {
  const jobs = await withServices(({ store }) => listJobs(store, { run_id: runId }));
  if (json) return printJson(jobs);
  printTable(
    ["job", "kind", "run", "status", "progress", "spent"],
    jobs.map(({ job_id, kind, run_id, status, progress, spent }) => [
      ...[job_id, kind, run_id, status],
      ...[`${progress.done}/${progress.total}`, spendText(spent)],
    ]),
  );
}

const ACTIONS = { show: ({ store }: Services, id: string) => showJob(store, id), pause: pauseJob, cancel: cancelJob };

export function act(name: keyof typeof ACTIONS, id: string, flags: JsonOption): Promise<void> {
  return withServices(async (services) => printJob(services, await ACTIONS[name](services, id), flags));
}

export function resume(id: string, flags: BudgetFlags & ResumeFlags): Promise<void> {
  const options = { budget: budgetIn(flags), repeat_tools: flags.repeatTools };
  return withServices(async (services) =>
    printJob(services, await followJob(services, () => resumeJob(services, id, options)), flags),
  );
}
