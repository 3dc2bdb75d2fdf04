import { hasLoadedCode } from "@/agents/base/load-code";
import { PermanentError } from "@/core/errors";
import { collectGarbage } from "@/server/system/collect-garbage";

// A promise that is collected while pending had nothing left that could settle it. So an agent that waits on
// such a promise is failed in seconds, with the cause, where its time limit would take an hour.

const QUIET_MS = 5000;

const collected = new FinalizationRegistry<(error: Error) => void>((fail) =>
  fail(new PermanentError("The agent never returns: it waits on a promise that nothing can settle.")),
);
const watched = new Set<object>();
let settledLately = false;

export function failIfAbandoned(promise: Promise<unknown>, fail: (error: Error) => void): () => void {
  // A watched promise keeps its attempt in memory for longer, and only a user's agent can be left like that.
  if (!hasLoadedCode()) return () => undefined;
  const token = {};
  watched.add(token);
  collected.register(promise, fail, token);
  return forgetter(token);
}

// Made apart from `failIfAbandoned`, so that the closure does not keep the promise alive.
function forgetter(token: object): () => void {
  return () => {
    settledLately = true;
    watched.delete(token);
    collected.unregister(token);
  };
}

/** An idle process collects no garbage by itself, so this does when agents are waiting and none has ended. */
export function lookForAbandonedAgents(): void {
  setInterval(() => {
    if (watched.size > 0 && !settledLately) collectGarbage("all");
    settledLately = false;
  }, QUIET_MS).unref();
}
