import pLimit from "p-limit";
import { z } from "zod";
import { type ChancePoint, type TrajectoryBlame, trajectoryBlameSchema } from "@/core/blame";
import { InputError } from "@/core/errors";
import type { TrajectoryRecord } from "@/core/run-record";
import { allOf } from "@/server/runs/jobs/all-of";
import type { JobContext, JobWork } from "@/server/runs/jobs/job-context";
import type { Trial } from "@/server/runs/jobs/job-rollouts";
import { readTrajectories } from "@/server/store/trajectory-records";
import { wilsonInterval } from "../statistics/estimate-mean";
import { type Conclusion, countAt, nextMove, type Try, trySchema } from "./search-steps";
import { reachOf, type Step, stepsOf } from "./steps";

export const BLAMED_PREFIX = "blamed ";
/** Past any run's own rollouts, so that a seeded model repeats none of them. */
const FIRST_ROLLOUT = 1_000_000;
const TRIES_AT_ONCE = 2;
const MOST_AT_ONCE = 64;

export const blameInputSchema = z.object({
  ordinals: z.array(z.number()),
  tries: z.number(),
  /** How many incorrect trajectories they were drawn from. */
  incorrect: z.number(),
});
export type BlameInput = z.output<typeof blameInputSchema>;

/** At every place that was tried from, and at those in `also`. */
function chanceAlong(tries: readonly Try[], steps: readonly Step[], also: readonly number[]): ChancePoint[] {
  const places = [...new Set([...tries.map(({ from }) => from), ...also])].sort((a, b) => a - b);
  return places.flatMap((after) => {
    const count = countAt(tries, after);
    const { node = null, seq = null } = steps[after - 1] ?? {};
    if (count.tries === 0) return [];
    return [{ after, node, seq, ...count, ci95: wilsonInterval(count.passed / count.tries, count.tries) }];
  });
}

/** Runs a failure on from its steps until it is clear where it was lost. Its tries are saved under `key`. */
export async function searchSteps(
  job: JobContext,
  key: string,
  { events, ...trial }: Omit<Trial, "from"> & Pick<TrajectoryRecord, "events">,
  most: number,
): Promise<{ steps: Step[]; tries: Try[]; move: Conclusion }> {
  const steps = stepsOf(events);
  const tryFrom = (from: number, number: number): Promise<Try> =>
    job.step(`${key} ${number}`, trySchema, async () => {
      // Up to the next step, so that the results of the tools that the last one called are kept too.
      const atSeq = (steps[from]?.seq ?? events.length) - 1;
      const rollout = FIRST_ROLLOUT * (1 + (trial.rollout % 1000)) + number;
      const result = await job.rollout({ ...trial, rollout, from: { events, atSeq } });
      const passed = result.status === "scored" ? result.reward?.correct === true : null;
      return { from, reach: reachOf(steps, stepsOf(result.events), from), passed, cause: result.cause };
    });

  const tries: Try[] = [];
  let move: number | Conclusion;
  while (typeof (move = nextMove(tries, steps.length, most)) === "number") {
    const from = move;
    tries.push(...(await allOf(Array.from({ length: TRIES_AT_ONCE }, (_, at) => tryFrom(from, tries.length + at)))));
  }
  return { steps, tries, move };
}

async function examine(job: JobContext, original: TrajectoryRecord, most: number): Promise<TrajectoryBlame> {
  const { id, ordinal, events, task, source, rollout } = original;
  const { steps, tries, move } = await searchSteps(job, `try ${ordinal}`, { events, task, source, rollout }, most);
  const { finding } = move;
  const step = move.finding === "step" ? move.step : undefined;
  const { node = null, seq = null } = steps[(step ?? 0) - 1] ?? {};
  const cause = finding === "unknown" ? (tries.findLast(({ passed }) => passed === null)?.cause ?? null) : null;
  const chance = chanceAlong(tries, steps, step === undefined ? [] : [step - 1, step]);
  return {
    id,
    node,
    seq,
    finding,
    cause,
    source,
    task: original.taskIndex,
    row: task.row,
    steps: steps.length,
    chance,
  };
}

/** Finds, for each of a sample of incorrect trajectories, the step after which its chance of success was lost. */
export const blameJob: JobWork = async (job, input) => {
  const { ordinals, tries } = blameInputSchema.parse(input);
  // Few at a time, so that a job stopped at its cap has finished some, and not half of each.
  const inTurn = pLimit(Math.min(MOST_AT_ONCE, Math.ceil((job.run.config?.concurrency ?? 1) / TRIES_AT_ONCE)));
  let done = 0;
  async function blame(ordinal: number): Promise<void> {
    await job.step(BLAMED_PREFIX + ordinal, trajectoryBlameSchema, async () => {
      const [original] = await readTrajectories(job.store, job.run.id, [ordinal]);
      if (!original) throw new InputError(`The run no longer has its trajectory ${ordinal}.`);
      return examine(job, original, tries);
    });
    job.progress = { ...job.progress, done: Math.max(job.progress.done, ++done) };
  }
  let failure: { error: unknown } | undefined;
  await inTurn.map(ordinals, (ordinal) => failure ?? blame(ordinal).catch((error: unknown) => (failure ??= { error })));
  if (failure) throw failure.error;
};
