import { collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { sumOf } from "@/core/lists";
import { RUN_STATUSES, TRAJECTORY_STATUSES } from "@/core/outcomes";
import { log } from "@/server/system/log";
import { packageVersion } from "@/server/system/package-root";
import { describeWorkers, type WorkerView } from "@/server/runs/control/list-workers";
import type { Services } from "../host/services";
import { readStoreFigures, type StoreFigures } from "@/server/store/store-figures";

// No label holds an id or anything else that a user chose, so the number of series is bounded.

export const METRICS_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

const ROLES = ["server", "worker", "cli"];
const WORKER_STATES = ["busy", "idle", "silent"];

const ofProcess = new Registry();

const requestSeconds = new Histogram({
  name: "rollgraph_http_request_duration_seconds",
  help: "Time from a request's arrival to the end of its reply.",
  labelNames: ["route", "status"],
  buckets: [0.01, 0.05, 0.25, 1, 5, 30],
  registers: [ofProcess],
});

/** Called once by a long-lived process. */
export function startMetrics(): void {
  collectDefaultMetrics({ register: ofProcess });
  gauge(ofProcess, "build_info", "Always 1.", ["version"]).set({ version: packageVersion() }, 1);
}

/** `route` is the name of a route, never a path as it was asked for. */
export function countRequest(route: string, status: number, seconds: number): void {
  requestSeconds.observe({ route, status }, seconds);
}

function gauge(registry: Registry, name: string, help: string, labelNames: string[] = []): Gauge {
  return new Gauge({ name: `rollgraph_${name}`, help, labelNames, registers: [registry] });
}

const runningOn = ({ runs }: WorkerView): number => runs.reduce((sum, { running }) => sum + running, 0);

function addOwnWork(registry: Registry, own: WorkerView | undefined): void {
  const runs = own?.runs.filter(({ message }) => message === null) ?? [];
  gauge(registry, "worker_runs", "Runs that this process works on.").set(runs.length);
  gauge(registry, "worker_trajectories", "Trajectories that this process is running.").set(own ? runningOn(own) : 0);
}

function addStore(registry: Registry, figures: StoreFigures, workers: readonly WorkerView[]): void {
  const byStatus = (
    name: string,
    help: string,
    statuses: readonly string[],
    counts: StoreFigures["trajectories"],
  ): void => {
    const metric = gauge(registry, name, help, ["status"]);
    for (const status of statuses) metric.set({ status }, sumOf(counts.map((each) => each[status] ?? 0)));
  };
  byStatus("runs", "Runs in the store.", RUN_STATUSES, [figures.runs]);
  byStatus(
    "active_trajectories",
    "Trajectories of queued and running runs.",
    TRAJECTORY_STATUSES,
    figures.trajectories,
  );
  gauge(registry, "spent_tokens", "Tokens that the runs in the store have spent.").set(figures.spentTokens);
  gauge(registry, "spent_dollars", "What they cost, counting only models with a price.").set(figures.spentCost);
  gauge(registry, "store_bytes", "The size of the database.").set(figures.bytes);

  const fleet = gauge(registry, "workers", "Processes that execute runs.", ["role", "state"]);
  for (const role of ROLES) for (const state of WORKER_STATES) fleet.set({ role, state }, 0);
  for (const worker of workers) {
    fleet.inc({ role: worker.role, state: !worker.alive ? "silent" : runningOn(worker) > 0 ? "busy" : "idle" });
  }
}

/** In Prometheus's text form. Only a server reports on the whole store, so that workers do not count it again. */
export async function readMetrics({ store, supervisor }: Services, role: "server" | "worker"): Promise<string> {
  // Made for each scrape: when the store is away its figures are absent, not stale or zero.
  const ofStore = new Registry();
  const isUp = gauge(ofStore, "store_up", "1 if the store answered this scrape.");
  try {
    const workers = await describeWorkers(store);
    if (role === "server") addStore(ofStore, await readStoreFigures(store), workers);
    addOwnWork(
      ofStore,
      workers.find(({ id }) => id === supervisor.id),
    );
    isUp.set(1);
  } catch (error) {
    log.warn({ err: error }, "the store gave no metrics");
  }
  return Registry.merge([ofProcess, ofStore]).metrics();
}
