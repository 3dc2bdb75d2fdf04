import type { TrajectoryPlace } from "@/core/run-record";
import { lockRun } from "./run-locks";
import { addRecorded, type RecordedTrajectory, replaceRecorded } from "./recorded-trajectories";
import type { Store } from "./store";
import { forgetWaits, markWaiting, type StoredWait } from "./waits";

/** Adds a conversation to its run, ended or waiting. Returns its ordinal. */
export function addConversation(
  store: Store,
  runId: string,
  recorded: RecordedTrajectory,
  wait: StoredWait | undefined,
): Promise<number> {
  return store.write(async (transaction) => {
    const [placed] = await addRecorded(transaction, runId, [recorded]);
    const ordinal = placed?.ordinal ?? 0;
    if (wait) await markWaiting(transaction, { runId, ordinal }, wait);
    return ordinal;
  });
}

/** Stores how a conversation went on after an answer, unless `owner` has lost its lease. */
export function updateConversation(
  store: Store,
  { owner, ...place }: TrajectoryPlace & { owner: string },
  recorded: RecordedTrajectory,
  wait: StoredWait | undefined,
): Promise<void> {
  return store.write(async (transaction) => {
    await lockRun(transaction, place.runId);
    if ((await transaction.prisma.trajectory.count({ where: { ...place, status: "running", owner } })) === 0) return;
    await replaceRecorded(transaction, place, recorded, false);
    if (wait) await markWaiting(transaction, place, wait);
    else await forgetWaits(transaction, place.runId, [place.ordinal]);
  });
}
