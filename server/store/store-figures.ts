import type { Dialect, Reader } from "./database";
import { tallied } from "./run-tallies";
import { countTrajectories, listActiveRuns } from "./run-transitions";
import type { Store } from "./store";

const STORE_BYTES: Record<Dialect, string> = {
  sqlite: "SELECT page_count * page_size AS bytes FROM pragma_page_count(), pragma_page_size()",
  postgresql: "SELECT pg_database_size(current_database()) AS bytes",
};

export interface StoreFigures {
  /** By status. */
  runs: Record<string, number>;
  /** Likewise, for each run that is queued or running. To count every trajectory would be too slow for a scrape. */
  trajectories: Record<string, number>[];
  spentTokens: number;
  spentCost: number;
  bytes: number;
}

export async function storeBytes(reader: Reader): Promise<number> {
  return (await reader.query<{ bytes: number }>(STORE_BYTES[reader.dialect]))[0]?.bytes ?? 0;
}

export async function readStoreFigures(store: Store): Promise<StoreFigures> {
  const groups = await store.prisma.run.groupBy({ by: "status", _count: true });
  const runs = Object.fromEntries(groups.map(({ status, _count }) => [status, _count]));
  const trajectories = await Promise.all((await listActiveRuns(store)).map(({ id }) => countTrajectories(store, id)));
  // In one statement, or a tally that is being folded into its run would be counted twice or not at all.
  const [spent] = await store.query<Record<"tokens" | "cost", number | null>>(
    `SELECT SUM(${tallied("spent_tokens")}) AS tokens, SUM(${tallied("spent_cost")}) AS cost FROM runs`,
  );
  return {
    runs,
    trajectories,
    spentTokens: spent?.tokens ?? 0,
    spentCost: spent?.cost ?? 0,
    bytes: await storeBytes(store),
  };
}
