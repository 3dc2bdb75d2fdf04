import { ConflictError, InputError, NotFoundError } from "@/core/errors";
import { groupedBy } from "@/core/lists";
import { mergeReviews, type Review } from "@/core/review";
import type { CorrectedMean, Draw, Rate, ReviewSample, SampleQuery } from "@/core/review-sample";
import { isOpenKind, trajectoryId } from "@/core/run-record";
import { readSample, saveSample } from "@/server/store/review-samples";
import { readReviews } from "@/server/store/reviews";
import { getRun } from "@/server/store/runs";
import { viewRun } from "@/server/store/score-views";
import type { Store } from "@/server/store/store";
import { inSeededOrder } from "@/server/system/seeded-order";
import { correctedMean, countedLength } from "../statistics/corrected-mean";
import { estimateMean, wilsonInterval } from "../statistics/estimate-mean";
import { withinUnit } from "../statistics/prediction-powered";
import { loadRunTable } from "./load-run-table";
import { ordinalsWhere } from "./ordinals";
import { type RunTable, STATUS } from "./run-table";
import { sourceIndex } from "./select-trajectories";

/** The trajectories with one of these statuses, by task. */
function byTask(table: RunTable, statuses: readonly number[]): Map<number, number[]> {
  const chosen = Array.from(ordinalsWhere(table, (at) => statuses.includes(table.status[at] ?? 0)));
  return groupedBy(chosen, (at) => table.counts.task_index[at] ?? 0);
}

/**
 * Draws a run's sample, or makes it larger. It has one trajectory of a task, since the mean weighs tasks alike and
 * their trajectories are not independent. It looks at no score, so one sample serves them all.
 */
export async function drawSample(store: Store, runId: string, { size, seed: asked, afresh }: Draw): Promise<void> {
  const run = await getRun(store, runId);
  if (!isOpenKind(run.kind) && run.status !== "finished" && run.status !== "cancelled")
    throw new ConflictError(`The run is ${run.status}. Let it finish, or cancel it, before drawing a sample.`);
  const { table } = await loadRunTable(store, run);
  const seed = asked ?? (await readSample(store, runId))?.seed ?? 0;
  const answered = [...byTask(table, [STATUS.scored, STATUS.unscored])];
  if (answered.length === 0) throw new InputError("The run has no answered trajectory to review.");
  const ordinals = inSeededOrder(answered, `tasks ${seed}`, ([task]) => String(task)).flatMap(([, tries]) =>
    tries.length === 1 ? tries : inSeededOrder(tries, `tries ${seed}`, String).slice(0, 1),
  );
  await saveSample(store, runId, { seed, ordinals, size }, afresh === true);
}

/** What the majority of those who gave a verdict found. Undefined in a tie. */
function truthIn(reviews: readonly Review[], truth: string): boolean | undefined {
  const tag = /^tag:(.+)/.exec(truth)?.[1];
  const votes = reviews.map((review): Review => {
    if (tag === undefined || review.verdict === null) return review;
    return { ...review, verdict: review.tags.includes(tag) ? "pass" : "fail" };
  });
  const { verdict } = mergeReviews(votes);
  return verdict === null ? undefined : verdict === (truth === "fail" ? "fail" : "pass");
}

function errorRate(cases: readonly { saysYes: boolean; truth?: boolean }[]): Rate {
  const [count, of] = [cases.filter(({ saysYes, truth }) => saysYes !== truth).length, cases.length];
  return { count, of, rate: of === 0 ? null : count / of, ci95: of === 0 ? null : wilsonInterval(count / of, of) };
}

/** An early stop leaves the score's own mean less sure, and the corrected one by no more than that. */
function allowingForStop(corrected: CorrectedMean, taskMeans: readonly number[]): CorrectedMean {
  const [plainLow, plainHigh] = estimateMean(taskMeans, true).ci95 ?? [0, 1];
  const [wideLow, wideHigh] = estimateMean(taskMeans, true, true).ci95 ?? [0, 1];
  const [low, high] = corrected.ci95;
  const [below, above] = [Math.max(0, plainLow - wideLow), Math.max(0, wideHigh - plainHigh)];
  return { ...corrected, ci95: [withinUnit(low - below), withinUnit(high + above)] };
}

/** A score's error rates and corrected mean, from the verdicts on the run's sample. Null until one is drawn. */
export async function findReviewSample(store: Store, runId: string, query: SampleQuery): Promise<ReviewSample | null> {
  const run = await viewRun(store, runId, query.score);
  const source = query.source === undefined ? undefined : sourceIndex(run, query.source);
  // A scan's yes is no claim that people would pass the trajectory.
  const claim = query.truth ?? (run.view?.scan === undefined ? "pass" : `tag:${run.view.score}`);
  const sample = await readSample(store, runId);
  if (!sample) return null;
  const { table } = await loadRunTable(store, run);
  const { counts, reals } = table;
  const reviews = await readReviews(store, runId, (at) => counts.attempt[at]);
  const scored = byTask(table, [STATUS.scored]);
  const isUnit = (at: number): boolean => withinUnit(reals.score[at] ?? NaN) === reals.score[at];
  const scores = [...scored.values()].every((tries) => tries.every(isUnit)) ? reals.score : counts.correct;
  const inSource = (at: number): boolean => source === undefined || counts.source[at] === source;

  // A task is left out with its drawn trajectory, reviewed or not, so that both parts stand for the same tasks.
  const tasks = sample.ordinals.flatMap((at, place) => {
    const tries = scored.get(counts.task_index[at] ?? 0);
    if (!tries || table.status[at] !== STATUS.scored || !inSource(at)) return [];
    const isSampled = place < sample.size;
    return {
      ...{ at, isSampled, score: scores[at] ?? 0, saysYes: counts.correct[at] === 1 },
      taskMean: tries.reduce((sum, each) => sum + (scores[each] ?? 0), 0) / tries.length,
      truth: isSampled ? truthIn(reviews.get(at) ?? [], claim) : undefined,
    };
  });
  const length = countedLength(tasks);
  const judged = tasks.slice(0, length).filter(({ truth }) => truth !== undefined);
  const open = tasks.filter(({ isSampled, truth }) => isSampled && truth === undefined);
  const skipped = length - judged.length;
  const next = open[skipped] ?? open[0];
  const drawn = new Set(sample.ordinals.map((at) => counts.task_index[at]));
  const taskMeans = tasks.map(({ taskMean }) => taskMean);
  const corrected = correctedMean(tasks);
  return {
    ...{ run_id: runId, score: query.score ?? null, truth: claim, simulated: run.frozen.simulated },
    ...{ seed: sample.seed, size: sample.size, tasks: tasks.length, verdicts: judged.length, skipped },
    ids: tasks.filter(({ isSampled }) => isSampled).map(({ at }) => trajectoryId(runId, at)),
    next: next ? trajectoryId(runId, next.at) : null,
    new_tasks: [...scored].filter(([task, tries]) => !drawn.has(task) && tries.some(inSource)).length,
    waiting: tasks.slice(length).filter(({ truth }) => truth !== undefined).length,
    score_mean: estimateMean(taskMeans, true).mean,
    corrected: corrected && table.sequential ? allowingForStop(corrected, taskMeans) : corrected,
    errors: errorRate(judged),
    false_positives: errorRate(judged.filter(({ truth }) => !truth)),
    false_negatives: errorRate(judged.filter(({ truth }) => truth)),
  };
}

export async function getReviewSample(store: Store, runId: string, query: SampleQuery): Promise<ReviewSample> {
  const sample = await findReviewSample(store, runId, query);
  if (!sample) throw new NotFoundError(`No sample of the run ${runId} has been drawn.`);
  return sample;
}
