import type { RunSummary } from "@/core/summary";
import { type WholeTrajectory, toLine } from "@/core/trajectory-line";
import { isLive } from "@/core/outcomes";
import type { TrajectoryEvent } from "@/core/events";
import { type RunRecord, trajectoryId, type TrajectoryRecord } from "@/core/run-record";
import { mergeReviews } from "@/core/review";
import { reviewsOf } from "@/server/store/reviews";
import { getRun } from "@/server/store/runs";
import type { Store } from "@/server/store/store";
import { type ReadOptions, readTrajectory } from "@/server/store/trajectory-records";
import { type SourceDetails, sourceDetails } from "./run-details";
import { withWholePrompts } from "@/core/token-records";
import type { Scores } from "@/core/scores";

/** A line of the export, with the log that it was made from. */
export async function wholeTrajectory(store: Store, id: string): Promise<WholeTrajectory> {
  const trajectory = await readTrajectory(store, id);
  const { runId, durationMs, events } = trajectory;
  const reviews = await reviewsOf(store, trajectory);
  const line = toLine(await getRun(store, runId), trajectory);
  return {
    ...line,
    run_id: runId,
    duration_ms: durationMs,
    review: mergeReviews(reviews),
    reviews,
    events: withWholePrompts(events),
  };
}

/** A trajectory as its page needs it: the log once, and no copy of its messages. */
export interface TrajectoryView
  extends
    Omit<TrajectoryRecord, "runId" | "source" | "taskIndex" | "stopReason" | "durationMs">,
    Pick<WholeTrajectory, "stop_reason" | "duration_ms" | "review" | "reviews"> {
  task_index: number;
  scores: Scores;
  run: Pick<RunSummary, "run_id" | "name" | "kind" | "model" | "simulated"> & { live: boolean; can_rerun: boolean };
  source: SourceDetails | null;
  /** Set for a fork, or a row that was run again. */
  forked_from: { id: string; at_seq: number | null } | null;
  /** `events` starts at this `seq`. */
  from_seq: number;
  events: TrajectoryEvent[];
}

/** Token ids and logprobs outweigh the rest of a log, and no screen shows them. */
function withoutTokens(event: TrajectoryEvent): TrajectoryEvent {
  return event.type === "model_call" && event.tokens ? { ...event, tokens: undefined } : event;
}

function forkedFrom({ parentId, frozen: { fork } }: RunRecord, taskIndex: number): TrajectoryView["forked_from"] {
  const original = fork?.originals[taskIndex];
  if (parentId === null || original === undefined) return null;
  return { id: trajectoryId(parentId, original), at_seq: fork?.at_seq ?? null };
}

/** `known` says how much of which attempt's log the caller has, so that a live page is sent only what is new. */
export async function trajectoryView(
  store: Store,
  id: string,
  { known, blobs }: ReadOptions = {},
): Promise<TrajectoryView> {
  const trajectory = await readTrajectory(store, id, { known, blobs });
  const { runId, ordinal, taskIndex, rollout, attempt, status, answer, reward, cause, task, events } = trajectory;
  const fromSeq = known?.attempt === attempt ? known.events : 0;
  // When a runner dies, the attempt's log is replaced by one error event, so what the caller has is void.
  const isReplaced = fromSeq > events.length || (fromSeq === 1 && events[0]?.type === "error");
  if (isReplaced) return trajectoryView(store, id, { blobs });
  const run = await getRun(store, runId);
  const reviews = await reviewsOf(store, trajectory);
  return {
    id: trajectory.id,
    ordinal,
    task_index: taskIndex,
    rollout,
    attempt,
    status,
    stop_reason: trajectory.stopReason,
    answer,
    reward,
    scores: trajectory.scores ?? {},
    cause,
    duration_ms: trajectory.durationMs,
    task,
    review: mergeReviews(reviews),
    reviews,
    run: {
      run_id: run.id,
      name: run.name,
      kind: run.kind,
      model: run.frozen.model_label,
      simulated: run.frozen.simulated,
      live: isLive(run),
      can_rerun: run.config !== null && run.kind !== "served",
    },
    source: sourceDetails(run)[trajectory.source] ?? null,
    forked_from: forkedFrom(run, taskIndex),
    from_seq: fromSeq,
    events: events.slice(fromSeq).map(withoutTokens),
  };
}

export type TrajectoryUpdate = Omit<TrajectoryView, "task" | "source">;

/** What may have changed since a page last asked. A task and a graph never do, and can outweigh all the rest. */
export async function trajectoryUpdate(
  store: Store,
  id: string,
  known: ReadOptions["known"],
): Promise<TrajectoryUpdate> {
  const { task: _task, source: _source, ...update } = await trajectoryView(store, id, { known, blobs: "references" });
  return update;
}
