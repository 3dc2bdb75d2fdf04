import type { QueuePlace } from "@/core/summary";
import { runTitles } from "@/server/store/runs";
import type { Store } from "@/server/store/store";
import { leaseCounts, listWorkers, type WorkerRecord } from "@/server/store/workers";
import { HEARTBEAT_TIMEOUT_MS } from "../supervisor/liveness";
import { type Line, lineOf, readQueue } from "../supervisor/run-queue";

const MOST_LISTED = 50;

export interface WorkerView extends Pick<WorkerRecord, "id" | "role" | "host" | "pid" | "message"> {
  alive: boolean;
  started_at: number;
  heartbeat_at: number;
  /** A run's `message` says why this worker takes no work from it. */
  runs: { run_id: string; name: string; pid: number; running: number; message: string | null }[];
}

/** Each supervising process, with what it is busy with. */
export async function describeWorkers(store: Store): Promise<WorkerView[]> {
  const [workers, leases] = await Promise.all([listWorkers(store), leaseCounts(store)]);
  const titles = await runTitles(store, [...new Set(workers.flatMap(({ runId }) => runId ?? []))]);
  return workers
    .filter(({ role }) => role !== "runner")
    .map(({ id, role, host, pid, message, startedAt, heartbeatAt }) => ({
      ...{ id, role, host, pid, message },
      alive: Date.now() - heartbeatAt < HEARTBEAT_TIMEOUT_MS,
      started_at: startedAt,
      heartbeat_at: heartbeatAt,
      runs: workers
        .filter(({ parentId }) => parentId === id)
        .map((runner) => ({
          run_id: runner.runId ?? "",
          name: titles.get(runner.runId ?? "")?.name ?? runner.runId ?? "",
          pid: runner.pid,
          running: leases.get(runner.id) ?? 0,
          message: runner.message,
        })),
    }));
}

export interface QueueView {
  count: number;
  /** Those that have waited longest. Each line numbers its own places. */
  runs: (QueuePlace & { run_id: string; name: string; line: Line | null })[];
}

/** The runs that wait for a worker to take them. */
export async function describeQueue(store: Store): Promise<QueueView> {
  const queue = await readQueue(store);
  const titles = await runTitles(store, [...queue.keys()].slice(0, MOST_LISTED));
  const runs = [...queue].flatMap(([id, place]) => {
    const run = titles.get(id);
    return run ? { run_id: id, name: run.name, line: lineOf(run.kind) ?? null, ...place } : [];
  });
  return { count: queue.size, runs };
}
