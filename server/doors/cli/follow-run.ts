import type { Services } from "../host/services";
import { readRunState } from "@/server/store/leases";
import { countTrajectories, markPaused } from "@/server/store/run-transitions";
import { findRun, getRun } from "@/server/store/runs";
import { queueNote } from "@/core/summary";
import { readQueue } from "@/server/runs/supervisor/run-queue";
import { printable, printWarnings } from "./output";
import { ProgressBar } from "./progress-bar";

const QUEUE_POLL_MS = 1000;

/** Makes a function that tells a run's place in the queue whenever it has changed. */
function queueTeller(store: Services["store"], runId: string): () => Promise<void> {
  let [told, askedAt] = ["", performance.now()];
  return async () => {
    if (performance.now() - askedAt < QUEUE_POLL_MS) return;
    askedAt = performance.now();
    const place = (await readQueue(store)).get(runId);
    if (place && queueNote(place) !== told) console.error((told = queueNote(place)));
  };
}

/** Shows a run's progress on standard error until it stops. An interrupt pauses it. */
export async function followRun(
  { store, supervisor }: Services,
  runId: string,
  interrupted: Promise<void>,
): Promise<void> {
  const { name, total, frozen } = await getRun(store, runId);
  console.error(printable(`Run ${runId}: ${name}, ${total.toLocaleString("en")} trajectories`));

  printWarnings(frozen.warnings);
  const bar = new ProgressBar(process.stderr, total);
  const tellPlace = queueTeller(store, runId);
  let stopping = false;
  void interrupted.then(() => (stopping = true));

  try {
    for await (const _ of supervisor.changesOf(runId)) {
      if (stopping) break;
      const unsaved = supervisor.unsavedPause(runId);
      if (unsaved !== undefined)
        throw new Error(`The run has stopped. ${unsaved}\nWhen that is mended: rollgraph resume ${runId}`);
      // If the store is away for long, the runner says so above.
      const state = await readRunState(store, runId).catch(() => ({ status: "running" }));
      if (state?.status !== "running" && state?.status !== "queued") break;
      if (state.status === "queued") await tellPlace().catch(() => undefined);
      else if (bar.isDue) await countTrajectories(store, runId).then(bar.show, () => undefined);
    }
  } finally {
    bar.clear();
  }
  if (stopping) await markPaused(store, runId, "Interrupted.");
  await supervisor.leave(runId);
  printWarnings((await findRun(store, runId))?.frozen.warnings.slice(frozen.warnings.length) ?? []);
}
