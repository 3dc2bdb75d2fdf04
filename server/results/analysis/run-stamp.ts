import { isLive } from "@/core/outcomes";
import { isOpenKind, type RunRecord } from "@/core/run-record";
import { type Digest, type DigestKind, readDigests, saveDigest } from "@/server/store/run-digests";
import type { Store } from "@/server/store/store";

/** Raise this with any change to RunTable, RunFigures or RunOverview, or to how a figure is worked out. */
const DIGEST_FORMAT = 4;

/** What was worked out from a run holds for as long as its stamp stays the same. */
export function stampOf(run: RunRecord): string {
  return `${DIGEST_FORMAT}:${run.revision}:${run.total}:${run.status}`;
}

/** For what is worked out from a run's tasks alone. */
export function stampOfTasks(run: RunRecord): string {
  return `${DIGEST_FORMAT}:${run.tasks}`;
}

export function isOfThisFormat({ stamp }: Digest): boolean {
  return stamp.startsWith(`${DIGEST_FORMAT}:`);
}

/** A smaller run is worked out as quickly from its rows as it is read from a digest. */
const LARGE_FROM_ROWS = 5000;

export function isLargeAtRest(run: RunRecord): boolean {
  // Digests are kept of the primary score alone.
  return !run.view && !isLive(run) && !isOpenKind(run.kind) && run.total >= LARGE_FROM_ROWS;
}

/** A digest only saves time, so a store that cannot take one (a full disk, a read-only replica) can still be read. */
export async function keepDigest(
  store: Store,
  kind: DigestKind,
  run: RunRecord,
  content: Digest["content"],
  stamp = stampOf(run),
): Promise<void> {
  await saveDigest(store, kind, run.id, { stamp, content }).catch(() => undefined);
}

/** JSON that is worked out once for a large run at rest, and otherwise each time. */
export async function digested<Value>(
  store: Store,
  kind: DigestKind,
  run: RunRecord,
  compute: () => Promise<Value>,
): Promise<Value> {
  if (!isLargeAtRest(run)) return compute();
  const digest = (await readDigests(store, kind, [run.id])).get(run.id);
  if (digest?.stamp === stampOf(run)) return JSON.parse(Buffer.from(digest.content).toString()) as Value;
  const value = await compute();
  await keepDigest(store, kind, run, Buffer.from(JSON.stringify(value)));
  return value;
}
