import type { StopReason } from "@/core/outcomes";
import type { TrajectoryItem } from "@/core/trajectory-page";
import { listRuns } from "@/server/store/runs";
import type { Store } from "@/server/store/store";
import type { RowOutcome } from "@/server/store/trajectory-order";
import { readTrajectories } from "@/server/store/trajectory-records";
import type { ForkEdit } from "@/core/run-record";

export interface ForkGroup {
  run_id: string;
  created_at: number;
  message: string | null;
  /** Null when the trajectory was simply run again. */
  at_seq: number | null;
  edit: ForkEdit | null;
  trajectories: (RowOutcome & Pick<TrajectoryItem, "scores" | "answer"> & { stop_reason: StopReason | null })[];
}

/** The forks and repeats of one trajectory, newest first. */
export async function listForks(store: Store, runId: string, ordinal: number): Promise<ForkGroup[]> {
  const groups: ForkGroup[] = [];
  for (const run of await listRuns(store, { kinds: ["fork"], parentId: runId })) {
    const { originals = [], at_seq = null, edit = null } = run.frozen.fork ?? {};
    const taskIndex = originals.indexOf(ordinal);
    if (taskIndex < 0) continue;
    const count = run.total / run.tasks;
    const records = await readTrajectories(
      store,
      run.id,
      Array.from({ length: count }, (_, rollout) => taskIndex * count + rollout),
    );
    const trajectories = records.map(({ id, status, stopReason, reward, scores = {}, answer }) => ({
      id,
      status,
      answer,
      stop_reason: stopReason,
      score: reward?.score ?? null,
      correct: reward?.valid ? reward.correct : null,
      scores: Object.fromEntries(Object.entries(scores).map(([name, { score }]) => [name, score])),
    }));
    groups.push({ run_id: run.id, created_at: run.createdAt, message: run.message, at_seq, edit, trajectories });
  }
  return groups;
}
