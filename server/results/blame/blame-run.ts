import {
  type Blame,
  blameRefusal,
  type BlameOptions,
  type BlameRequest,
  type TrajectoryBlame,
  trajectoryBlameSchema,
} from "@/core/blame";
import { ConflictError, InputError, NotFoundError } from "@/core/errors";
import { isOpenJob, type Job, type JobSpend } from "@/core/job";
import { countsOf } from "@/core/lists";
import { isLive } from "@/core/outcomes";
import { isService } from "@/core/run-config";
import { parseTrajectoryId, requirePlace } from "@/core/run-record";
import { describeJob, startJob } from "@/server/runs/control/control-job";
import type { Services } from "@/server/runs/control/services";
import { getJob, type JobRecord, readJobEntries, readJobEntry, readJobs } from "@/server/store/jobs";
import { getRun } from "@/server/store/runs";
import type { Store } from "@/server/store/store";
import { inSeededOrder } from "@/server/system/seeded-order";
import { ordinalsWhere } from "../analysis/ordinals";
import { type RunTable, STATUS } from "../analysis/run-table";
import { selectTrajectories } from "../analysis/select-trajectories";
import { wilsonInterval } from "../statistics/estimate-mean";
import { BLAMED_PREFIX, type BlameInput, blameInputSchema } from "./blame-job";

const KIND = "blame";
/** A search takes about this many times `tries`, and pays for this share of a trajectory's steps each time. */
const TYPICAL = { tries: 2.5, share: 0.75 };
/** It takes up to this many more as passes grow rare, since it must wait for some. */
const IF_NONE_PASS = 4;

function spendOf(table: RunTable, ordinals: readonly number[], tries: number): JobSpend {
  const { counts, reals, status } = table;
  const scored = Array.from(ordinalsWhere(table, (at) => status[at] === STATUS.scored));
  const failing = scored.filter((at) => !counts.correct[at]).length / Math.max(1, scored.length);
  const total = (...columns: ArrayLike<number>[]): number =>
    ordinals.reduce((sum, ordinal) => columns.reduce((all, column) => all + (column[ordinal] ?? 0), sum), 0);
  const times = tries * (TYPICAL.tries + IF_NONE_PASS * failing ** 3);
  const scaled = (own: number, side: number): number => times * (own * TYPICAL.share + side);
  const cost = scaled(total(reals.cost), total(counts.side_calls) > 0 ? total(reals.side_cost) : 0);
  return {
    trajectories: Math.round(times * ordinals.length),
    model_calls: Math.round(scaled(total(counts.model_calls), total(counts.side_calls))),
    tokens: Math.round(scaled(total(counts.input_tokens, counts.output_tokens), total(counts.side_tokens))),
    cost: Number.isNaN(cost) ? null : cost,
  };
}

async function planBlame(
  store: Store,
  runId: string,
  { limit, tries, trajectory_id }: BlameOptions,
): Promise<{ input: BlameInput; forecast: JobSpend }> {
  const run = await getRun(store, runId);
  const refusal = blameRefusal(run);
  if (refusal) throw new InputError(refusal);
  const { table, ordinals: all } = await selectTrajectories(store, run, { correct: false });
  const incorrect = Array.from(all).filter(
    (ordinal) => !isService(run.frozen.sources[table.counts.source[ordinal] ?? 0]?.agent),
  );
  const picked = trajectory_id === undefined ? undefined : parseTrajectoryId(trajectory_id);
  if (trajectory_id !== undefined && (picked?.runId !== runId || !incorrect.includes(picked.ordinal)))
    throw new InputError(`"${trajectory_id}" is not an incorrect trajectory of the run ${runId} that can run again.`);
  if (!picked && isLive(run))
    throw new ConflictError("The run is still going, so its failures so far are no fair sample. Wait, or pause it.");
  const ordinals = picked ? [picked.ordinal] : inSeededOrder(incorrect, runId, String).slice(0, limit);
  const input = { ordinals, tries, incorrect: incorrect.length };
  return { input, forecast: spendOf(table, ordinals, tries) };
}

export async function forecastBlame(store: Store, runId: string, options: BlameOptions): Promise<JobSpend> {
  return (await planBlame(store, runId, options)).forecast;
}

export async function startBlame(services: Services, runId: string, request: BlameRequest): Promise<Job> {
  const { input, forecast } = await planBlame(services.store, runId, request);
  return startJob(services, {
    ...{ kind: KIND, runId, subject: request.trajectory_id, input, forecast },
    title: "Finding the step to blame",
    budget: request.budget,
    steps: { unit: "failures", total: input.ordinals.length },
    rollsOut: { repeatTools: request.repeat_tools === true },
  });
}

/** The most blamed first. */
export function blameShares(trajectories: readonly TrajectoryBlame[]): Blame["nodes"] {
  const known = trajectories.filter(({ finding }) => finding !== "unknown");
  // Tries of one task tend to fail alike, so they narrow the interval no more than one does.
  const tasks = new Set(known.map(({ task }) => task)).size;
  const counts = countsOf(known.flatMap(({ node }) => node ?? []));
  return [...counts]
    .map(([node, count]) => ({
      node,
      share: count / known.length,
      ci95: wilsonInterval(count / known.length, tasks),
      count,
    }))
    .sort((a, b) => b.count - a.count || a.node.localeCompare(b.node));
}

async function blameOf(store: Store, job: JobRecord): Promise<Blame> {
  const found = [...(await readJobEntries(store, job.id, BLAMED_PREFIX))].sort(([a], [b]) => Number(a) - Number(b));
  const trajectories = found.map(([, value]) => trajectoryBlameSchema.parse(value));
  return {
    ...{ nodes: blameShares(trajectories), trajectories, model_calls: job.spent.model_calls },
    ...{ incorrect: blameInputSchema.parse(job.plan.input).incorrect, simulated: job.plan.simulated },
    job: describeJob(job),
  };
}

/** What one job has found so far. */
export async function blameOfJob(store: Store, runId: string, jobId: string): Promise<Blame> {
  const job = await getJob(store, jobId);
  if (job.runId !== runId || job.kind !== KIND)
    throw new NotFoundError(`The job ${jobId} is not one that finds blame in the run ${runId}.`);
  return blameOf(store, job);
}

/** What the newest job on a sample of the run has found, or null if there has been none. */
export async function latestBlame(store: Store, runId: string): Promise<Blame | null> {
  const [job] = await readJobs(store, { runId: (await getRun(store, runId)).id, kind: KIND, subject: "", limit: 1 });
  return job ? blameOf(store, job) : null;
}

/** The newest finding on one trajectory, and whether it can be examined or is being. */
export async function trajectoryBlame(
  store: Store,
  id: string,
): Promise<{ blame: TrajectoryBlame | null; can_examine: boolean; has_open_job: boolean }> {
  const place = requirePlace(id);
  const jobs = await readJobs(store, { runId: place.runId, kind: KIND });
  const facts = {
    can_examine: blameRefusal(await getRun(store, place.runId)) === undefined,
    has_open_job: jobs.some((job) => job.subject === id && isOpenJob(job)),
  };
  for (const job of jobs) {
    const found = await readJobEntry(store, job.id, BLAMED_PREFIX + place.ordinal);
    if (found !== undefined) return { ...facts, blame: trajectoryBlameSchema.parse(found) };
  }
  return { ...facts, blame: null };
}
