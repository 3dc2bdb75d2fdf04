import { inPages } from "@/core/lists";
import { editedText, type NamedReview, type ReviewEdit, type Verdict } from "@/core/review";
import type { TrajectoryRecord } from "@/core/run-record";
import { placeholders, storable, type Transaction } from "./database";
import type { Review as ReviewRow } from "./generated/sqlite/client";
import type { Store } from "./store";

/** In place of an attempt, for a review that came with its log: no retry of a re-scoring changes what was judged. */
const EVERY_ATTEMPT = -1;
const AT_ONCE = 500;

/**
 * A run's reviews by ordinal, in the order of their reviewers' names. `attemptOf` gives a trajectory's attempt, since
 * a verdict on one that has been retried says nothing of the new one, and is left out.
 */
export async function readReviews(
  store: Store,
  runId: string,
  attemptOf: (ordinal: number) => number | undefined,
  ordinals?: readonly number[],
): Promise<Map<number, NamedReview[]>> {
  // A page may have more ordinals than a statement has room for.
  const among = ordinals && ordinals.length <= AT_ONCE ? ordinals : undefined;
  const rows = await store.query<ReviewRow>(
    `SELECT ordinal, reviewer, attempt, verdict, tags, note FROM reviews WHERE run_id = ?
     ${among ? `AND ordinal IN (${placeholders(among.length) || "NULL"})` : ""} ORDER BY reviewer`,
    [runId, ...(among ?? [])],
  );
  const reviews = new Map<number, NamedReview[]>();
  for (const { ordinal, reviewer, attempt, verdict: given, tags, note } of rows) {
    const verdict = attempt === EVERY_ATTEMPT || attempt === attemptOf(ordinal) ? (given as Verdict | null) : null;
    if (verdict === null && tags === "[]" && note === "") continue;
    const review = { reviewer, verdict, tags: JSON.parse(tags) as string[], note };
    reviews.set(ordinal, [...(reviews.get(ordinal) ?? []), review]);
  }
  return reviews;
}

type ReviewedAttempt = Pick<TrajectoryRecord, "runId" | "ordinal" | "attempt">;

export async function reviewsOf(store: Store, { runId, ordinal, attempt }: ReviewedAttempt): Promise<NamedReview[]> {
  return (await readReviews(store, runId, () => attempt, [ordinal])).get(ordinal) ?? [];
}

/** Changes only the fields that are given, so that a verdict and a note saved at once both last. */
export async function saveReview(
  store: Store,
  { runId, ordinal, attempt }: ReviewedAttempt,
  reviewer: string,
  edit: ReviewEdit,
): Promise<void> {
  const key = { runId, ordinal, reviewer: storable(reviewer) };
  const where = { runId_ordinal_reviewer: key };
  const change = { ...(edit.verdict !== undefined && { verdict: edit.verdict, attempt }), updatedAt: Date.now() };
  const empty = { verdict: null, tags: "[]", note: "" };
  await store.write(async ({ prisma }) => {
    // Written before it is read, so that the row is locked while its text is merged.
    const stored = await prisma.review.upsert({
      where,
      create: { ...key, attempt, ...empty, ...change },
      update: change,
    });
    const { tags, note } = editedText({ tags: JSON.parse(stored.tags) as string[], note: stored.note }, edit);
    await prisma.review.updateMany({ where: key, data: { tags: JSON.stringify(tags), note: storable(note) } });
    await prisma.review.deleteMany({ where: { ...key, ...empty } });
  });
}

/** Gives a new run the reviews that its trajectories had elsewhere. */
export async function insertReviews(
  { prisma }: Transaction,
  runId: string,
  byOrdinal: Iterable<[number, readonly NamedReview[]]>,
): Promise<void> {
  const rows = [...byOrdinal].flatMap(([ordinal, reviews]) =>
    reviews.map(({ reviewer, verdict, tags, note }) => ({
      ...{ runId, ordinal, reviewer: storable(reviewer), attempt: EVERY_ATTEMPT, updatedAt: Date.now() },
      ...{ verdict, tags: JSON.stringify(tags), note: storable(note) },
    })),
  );
  // Few enough for one statement, as Prisma would open a transaction of its own for more.
  for (const data of inPages(rows, 100)) await prisma.review.createMany({ data });
}

export async function copyReviews(store: Store, fromRunId: string, toRunId: string): Promise<void> {
  const reviewed = await store.prisma.review.groupBy({ by: ["ordinal"], where: { runId: fromRunId } });
  for (const some of inPages(reviewed, AT_ONCE)) {
    const ordinals = some.map(({ ordinal }) => ordinal);
    const trajectories = await store.prisma.trajectory.findMany({
      where: { runId: fromRunId, ordinal: { in: ordinals } },
      select: { ordinal: true, attempt: true },
    });
    const attempts = new Map(trajectories.map(({ ordinal, attempt }) => [ordinal, attempt]));
    const reviews = await readReviews(store, fromRunId, (ordinal) => attempts.get(ordinal), ordinals);
    await store.write((transaction) => insertReviews(transaction, toRunId, reviews));
  }
}
