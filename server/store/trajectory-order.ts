import { z } from "zod";
import { TRAJECTORY_STATUSES } from "@/core/outcomes";
import { trajectoryId } from "@/core/run-record";
import type { TrajectoryItem } from "@/core/trajectory-page";
import type { Store } from "./store";

export type RowOutcome = Pick<TrajectoryItem, "id" | "status" | "score" | "correct">;

/** How each trajectory of a dataset's row ended in a run. */
export async function rowOutcomes(store: Store, runId: string, source: number, row: number): Promise<RowOutcome[]> {
  const rows = await store.prisma.trajectory.findMany({
    where: { runId, task: { source, rowIndex: row } },
    select: { ordinal: true, status: true, score: true, correct: true },
    orderBy: { ordinal: "asc" },
  });
  return rows.map(({ ordinal, status, score, correct }) => ({
    id: trajectoryId(runId, ordinal),
    status: z.enum(TRAJECTORY_STATUSES).parse(status),
    score,
    correct: correct === null ? null : correct === 1,
  }));
}
