import { messageOf } from "@/core/errors";
import type { TrajectoryPlace } from "@/core/run-record";
import { updateConversation } from "@/server/store/served-conversations";
import { readTrajectories } from "@/server/store/trajectory-records";
import { answerAllOverdue, claimServed, readWait } from "@/server/store/waits";
import { repeat } from "@/server/system/repeat";
import type { Services } from "../control/services";
import { resultOf, type ServedSetup } from "./keep-conversation";
import { log } from "@/server/system/log";

const EVERY_MS = 1000;
const CONVERSATIONS_AT_ONCE = 16;

/** Goes on with a served conversation that this server has leased, to its end or its next question. */
async function continueConversation(
  { store, hosts, supervisor }: Services,
  place: TrajectoryPlace,
  signal: AbortSignal,
): Promise<void> {
  const { runId, ordinal } = place;
  const [wait, [before]] = [await readWait(store, place), await readTrajectories(store, runId, [ordinal])];
  if (!wait?.setup || !before) return;
  const { origin, task } = JSON.parse(wait.setup) as ServedSetup;
  const resume = { checkpoint: wait.checkpoint, given: wait.given };
  const lease = { ...place, owner: supervisor.id };
  const outcome = await hosts
    .call(origin, "runGraph", { ...task, resume, lease, streams: false }, { signal })
    .catch((error: unknown) => ({ ending: { failure: messageOf(error) }, events: [...before.events], durationMs: 0 }));
  // The next server takes it up.
  if (signal.aborted && "failure" in outcome.ending) return;
  const next = "wait" in outcome.ending ? outcome.ending.wait : undefined;
  const recorded = { task: before.task, result: resultOf(outcome) };
  await updateConversation(store, lease, recorded, next);
}

/**
 * A server's standing work: giving overdue questions their defaults, and going on with the served conversations that
 * have an answer. Its supervisor must have started, or its leases would look abandoned. Returns a way to stop it.
 */
export function watchAnswers(services: Services): () => Promise<void> {
  const { store, supervisor } = services;
  const stop = new AbortController();
  const { signal } = stop;
  const conversations = new Set<Promise<void>>();
  const warn = (error: unknown): void => log.warn({ cause: messageOf(error) }, "an answer could not be acted on");
  async function look(): Promise<void> {
    for (const runId of await answerAllOverdue(store, supervisor.owner)) await supervisor.take(runId);
    for (const place of await claimServed(store, supervisor.id, CONVERSATIONS_AT_ONCE - conversations.size)) {
      const going = continueConversation(services, place, signal).catch(warn);
      conversations.add(going);
      void going.then(() => conversations.delete(going));
    }
  }
  const watching = repeat(EVERY_MS, signal, () => look().catch(warn));
  return async () => {
    stop.abort();
    await watching;
    await Promise.all(conversations);
  };
}
