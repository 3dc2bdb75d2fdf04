import type { RunRecord, TrajectoryRecord } from "@/core/run-record";
import { withFields } from "@/core/json";
import { inPages } from "@/core/lists";
import type { GroupLine } from "@/core/training";
import type { Services } from "@/server/runs/control/services";
import { type Batch, markRead, MOST_UNREAD_GROUPS, readSettled, type SettledGroup } from "@/server/store/batches";
import { BEING_DELETED } from "@/server/store/delete-run";
import { readRunState } from "@/server/store/leases";
import { findRun, getRun } from "@/server/store/runs";
import type { Store } from "@/server/store/store";
import { readTrajectories } from "@/server/store/trajectory-records";
import { rlGroup } from "../exports/rl-lines";

type Streaming = Pick<Services, "store" | "supervisor">;

const TRAJECTORIES_AT_ONCE = 64;
/** Proxies and clients give up on a silent connection. JSON allows spaces before a value. */
const KEEP_ALIVE_MS = 15_000;
const READER_LEASE_MS = 12_000;

const toText = (line: GroupLine): string => `${JSON.stringify(line)}\n`;

/** Undefined when some are missing, as while the run is being deleted. */
async function linesOf(
  store: Store,
  run: RunRecord,
  { rollouts, step, modelName }: Batch,
  groups: readonly SettledGroup[],
): Promise<string | undefined> {
  const ordinals = groups.flatMap(({ taskIndex }) =>
    Array.from({ length: rollouts }, (_, rollout) => taskIndex * rollouts + rollout),
  );
  const read: TrajectoryRecord[] = [];
  for (const some of inPages(ordinals, TRAJECTORIES_AT_ONCE))
    read.push(...(await readTrajectories(store, run.id, some)));
  if (read.length < ordinals.length) return undefined;
  const lines = groups.map(({ dropped }, at) => {
    const group = withFields(rlGroup(run, read.slice(at * rollouts, (at + 1) * rollouts)), { step, model: modelName });
    return toText(dropped ? { ...group, trajectories: [], dropped } : group);
  });
  return lines.join("");
}

const deleted = (runId: string): GroupLine => ({
  error: { code: "deleted", message: `The run ${runId} was deleted.` },
});

async function whyStopped(store: Store, runId: string): Promise<GroupLine | undefined> {
  const state = await readRunState(store, runId);
  if (!state) return deleted(runId);
  if (state.status !== "paused") return undefined;
  const run = await findRun(store, runId);
  if (!run || run.message === BEING_DELETED) return deleted(runId);
  const cause = run.message ?? "";
  const message = `The run ${runId} is paused. Resume it, then repeat the request with its key. ${cause}`.trim();
  return { error: { code: "paused", message } };
}

/** Tells the runners how far a reader has come, so that they do not run far ahead of it. */
function readerLease({ store, supervisor }: Streaming, batch: Batch): { to(read: number): void; end(): void } {
  if (batch.tasks <= MOST_UNREAD_GROUPS || batch.done === 1) return { to: () => undefined, end: () => undefined };
  let readTo = 0;
  let writing = Promise.resolve();
  // A write that fails is made up for by the next, or by the lease running out.
  function mark(lastsMs: number): void {
    writing = writing
      .then(() => markRead(store, batch, readTo, Date.now() + lastsMs))
      .then(() => supervisor.nudge(batch.runId))
      .catch(() => undefined);
  }
  const renewing = setInterval(mark, READER_LEASE_MS / 3, READER_LEASE_MS);
  return {
    to(read) {
      readTo = read;
      mark(READER_LEASE_MS);
    },
    end() {
      clearInterval(renewing);
      mark(0);
    },
  };
}

/** A line for each of a batch's groups as it ends, less the first `from`. More is read only when the last is taken. */
export async function* streamGroups(
  services: Streaming,
  batch: Batch,
  from: number,
  signal: AbortSignal,
): AsyncGenerator<string> {
  const { store, supervisor } = services;
  const run = await getRun(store, batch.runId);
  const atOnce = Math.ceil(TRAJECTORIES_AT_ONCE / batch.rollouts);
  const lease = readerLease(services, batch);
  let [sent, sentAt] = [from, Date.now()];
  try {
    lease.to(sent);
    for await (const _ of supervisor.changesOf(run.id, signal)) {
      // Asked first, so that what ended before a pause is still sent.
      const stopped = await whyStopped(store, run.id);
      for (let groups; sent < batch.tasks && (groups = await readSettled(store, batch, sent, atOnce)).length > 0;) {
        const lines = await linesOf(store, run, batch, groups);
        if (lines === undefined) return yield toText(deleted(run.id));
        yield lines;
        [sent, sentAt] = [sent + groups.length, Date.now()];
        lease.to(sent);
      }
      if (sent >= batch.tasks) return;
      if (stopped) return yield toText(stopped);
      if (Date.now() - sentAt < KEEP_ALIVE_MS) continue;
      sentAt = Date.now();
      yield " ";
    }
  } finally {
    lease.end();
  }
}
