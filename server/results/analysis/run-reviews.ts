import { z } from "zod";
import type { Caller } from "@/core/caller";
import { NotFoundError } from "@/core/errors";
import { countsOf } from "@/core/lists";
import { strictObject } from "@/core/parse-input";
import { isSplit, mergeReviews, type Review, reviewBy, reviewEditSchema, reviewSchema } from "@/core/review";
import { parseTrajectoryId, type RunRecord } from "@/core/run-record";
import { readReviews, reviewsOf, saveReview } from "@/server/store/reviews";
import type { Store } from "@/server/store/store";
import { readAttempt } from "@/server/store/trajectory-columns";
import { loadRunTable } from "./load-run-table";
import { type Agreement, reviewAgreement } from "./review-agreement";

/** A null verdict takes it back. A field that is left out stays as it is. */
export const reviewChangeSchema = strictObject({
  id: z.string(),
  reviewer: reviewSchema.shape.reviewer.optional(),
  ...reviewEditSchema.shape,
});

export interface RunReviews {
  /** How many trajectories have one. */
  verdicts: number;
  /** Of those, how many their reviewers differ on. */
  split: number;
  agreement: Agreement;
  tags: { tag: string; count: number }[];
}

export async function runReviews(store: Store, run: RunRecord): Promise<RunReviews> {
  const { table } = await loadRunTable(store, run);
  const byOrdinal = await readReviews(store, run.id, (ordinal) => table.counts.attempt[ordinal]);
  const reviews = [...byOrdinal.values()];
  const tags = countsOf(reviews.flatMap((given) => mergeReviews(given).tags));
  return {
    verdicts: reviews.filter((given) => given.some(({ verdict }) => verdict !== null)).length,
    split: reviews.filter(isSplit).length,
    agreement: reviewAgreement(table, byOrdinal),
    tags: [...tags].sort(([, a], [, b]) => b - a).map(([tag, count]) => ({ tag, count })),
  };
}

/** Returns the reviewer's own review. Only a caller without a name of their own may give one. */
export async function reviewTrajectory(
  store: Store,
  caller: Pick<Caller, "name">,
  { id, reviewer: givenName = "", ...edit }: z.output<typeof reviewChangeSchema>,
): Promise<Review> {
  const place = parseTrajectoryId(id);
  const attempt = place && (await readAttempt(store, place.runId, place.ordinal));
  if (!place || attempt === undefined) throw new NotFoundError(`No trajectory has the id "${id}".`);
  const reviewer = caller.name || givenName;
  await saveReview(store, { ...place, attempt }, reviewer, edit);
  return reviewBy(await reviewsOf(store, { ...place, attempt }), reviewer);
}
