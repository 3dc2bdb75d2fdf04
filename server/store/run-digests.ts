import { inPages } from "@/core/lists";
import { placeholders } from "./database";
import type { Store } from "./store";

export type DigestKind = "summary" | "table" | "overview" | "graphs" | "failures" | `metadata ${string}`;

export interface Digest {
  stamp: string;
  content: Uint8Array;
}

const RUNS_PER_QUERY = 500;

/** By run id. */
export async function readDigests(
  store: Store,
  kind: DigestKind,
  runIds: readonly string[],
): Promise<Map<string, Digest>> {
  const digests = new Map<string, Digest>();
  for (const ids of inPages(runIds, RUNS_PER_QUERY)) {
    const rows = await store.query<{ run_id: string; stamp: string; content: ArrayBuffer | Uint8Array }>(
      `SELECT run_id, stamp, content FROM run_digests WHERE kind = ? AND run_id IN (${placeholders(ids.length)})`,
      [kind, ...ids],
    );
    for (const { run_id, stamp, content } of rows) digests.set(run_id, { stamp, content: new Uint8Array(content) });
  }
  return digests;
}

/** Does nothing for a run that has been deleted meanwhile. */
export async function saveDigest(store: Store, kind: DigestKind, runId: string, digest: Digest): Promise<void> {
  await store.write((transaction) =>
    transaction.execute(
      `INSERT INTO run_digests (run_id, kind, stamp, content) SELECT id, ?, ?, ? FROM runs WHERE id = ?
       ON CONFLICT (run_id, kind) DO UPDATE SET stamp = excluded.stamp, content = excluded.content`,
      [kind, digest.stamp, digest.content, runId],
    ),
  );
}
