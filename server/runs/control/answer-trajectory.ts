import type { z } from "zod";
import type { AnswerRequest, WaitingList, waitingQuerySchema } from "@/core/human";
import { requirePlace } from "@/core/run-record";
import { getRun } from "@/server/store/runs";
import type { Store } from "@/server/store/store";
import { readWaiting, storeAnswer, wakeRivals } from "@/server/store/waits";
import type { Services } from "./services";

export async function listWaiting(store: Store, query: z.output<typeof waitingQuerySchema>): Promise<WaitingList> {
  const { run_id: runId, trajectory_id: id, offset, limit } = query;
  if (runId !== undefined) await getRun(store, runId);
  return readWaiting(store, { runId, ...(id !== undefined && requirePlace(id)), offset, limit });
}

/** Lets a waiting trajectory go on. `resumed` says that its run had stopped to wait, and is now going again. */
export async function answerTrajectory(
  { store, supervisor, caller, made }: Services,
  id: string,
  answer: AnswerRequest,
): Promise<{ id: string; run_id: string; resumed: boolean; also_resumed: string[] }> {
  const place = requirePlace(id);
  // Noted with the answer itself, or a repeat after a crash would be refused, or land on the next question.
  const earlier = made?.earlier("resumed");
  const resumed =
    earlier === undefined
      ? await storeAnswer(store, place, answer, {
          ...{ by: caller.name, owner: supervisor.owner },
          onStored: (transaction, woke) => made?.record("resumed", String(woke), transaction),
        })
      : earlier === "true";
  if (resumed) await supervisor.take(place.runId);
  else supervisor.nudge(place.runId);
  const rivals = await wakeRivals(store, place.runId, supervisor.owner);
  for (const rival of rivals) await supervisor.take(rival);
  return { id, run_id: place.runId, resumed, also_resumed: rivals };
}
