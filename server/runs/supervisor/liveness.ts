import { hostname } from "node:os";
import { processStatus } from "@/agents/sandbox/base/owner";
import type { WorkerRecord } from "../../store/workers";

/** A worker on another machine is taken for dead after this long without a heartbeat. */
export const HEARTBEAT_TIMEOUT_MS = Math.max(1, Number(process.env.ROLLGRAPH_LEASE_S) || 30) * 1000;
export const HEARTBEAT_MS = Math.min(2000, HEARTBEAT_TIMEOUT_MS / 5);

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
  return processStatus(pid).state !== "Z";
}

/** Whether a supervisor is gone. On this machine its process id tells at once; elsewhere only its heartbeat does. */
export function isDead(worker: WorkerRecord, ownId: string): boolean {
  if (worker.id === ownId) return false;
  if (Date.now() - worker.heartbeatAt > HEARTBEAT_TIMEOUT_MS) return true;
  // A restarted container has its predecessor's name and process id.
  return worker.host === hostname() && (worker.pid === process.pid || !isRunning(worker.pid));
}
