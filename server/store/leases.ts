import type { RunStatus } from "@/core/outcomes";
import type { Task } from "@/core/task";
import type { RunKind } from "@/core/run-record";
import { lockBatches, stalledRanges } from "./batches";
import { placeholders, type Reader, type Transaction } from "./database";
import { announceEnd } from "./deliveries";
import { lockGrowth, lockRun, rowLock } from "./run-locks";
import { beginWrite, foldTally, type Spent, tallied } from "./run-tallies";
import type { Store } from "./store";
import { type PendingTrajectory, readStoredTasks } from "./tasks";
import { causeText, type EventStretch, type FinishedTrajectory, type ScoreTarget, writeResults } from "./write-results";
import { answerOverdue, forgetWaits, hasOverdue, markWaiting, pauseIfOnlyWaiting, type StoredWait } from "./waits";

// A lease is a running trajectory's row, which names the one worker and attempt that may write its result.
// On PostgreSQL the workers of a run write side by side: see run-locks.ts.

/** `suspect` rises when a runner dies while holding the trajectory. From here it runs alone, to see if it is the cause. */
export const RUNS_ALONE_AT = 2;

export interface Lease extends PendingTrajectory {
  attempt: number;
  failures: number;
  suspect: number;
  /** Why its previous attempt broke. */
  cause: string | null;
}

export interface Claim extends Lease {
  task: Task;
}

export interface RunState {
  kind: RunKind;
  status: RunStatus;
  owner: string | null;
  intake?: string | null;
  spentTokens: number;
  spentCost: number;
}

export interface WorkReport {
  finished: readonly FinishedTrajectory[];
  /** Attempts that broke and are to be tried again. */
  broken: readonly { lease: Lease; cause: string }[];
  /** Attempts that ended to wait for a person, with the rest of their logs. */
  waiting?: readonly (EventStretch & { wait: StoredWait })[];
  progress: readonly EventStretch[];
  spent: Spent;
  /** Counts the worker's reports, so that one that is sent again is known. */
  number?: number;
  /** How many more to take, and how many the worker still has under way. */
  room: number;
  underWay: number;
  /** Whether to list all of the worker's leases, which costs as much as there are of them. */
  listsLeases?: boolean;
  /** The worker has seen the run's hold, and has no request at the model. */
  isQuiet?: boolean;
}

export interface WorkAssignment {
  /** Undefined once the run is deleted. */
  state: RunState | undefined;
  claims: Claim[];
  /** With `listsLeases`: the attempt that the worker held of each trajectory, before this report was written. */
  held?: Map<number, number>;
}

export interface LeaseHolder {
  runId: string;
  searchSlot: number;
  scoresFor?: ScoreTarget;
  workerId: string;
  /** The worker takes no work once the run belongs to another supervisor. */
  supervisorId: string;
  concurrency: number;
  /** It takes no trajectory from this ordinal on. */
  claimsEnd?: number;
}

const LEASE_COLUMNS = `ordinal, task_index AS "taskIndex", source, rollout, attempt, failures, suspect, cause`;
// Whole numbers from our own rows, and too many for a statement's parameters.
const among = (leases: readonly { ordinal: number }[]): string =>
  `ordinal IN (${leases.map((each) => each.ordinal).join(",")})`;

// With `ORDER BY status, ordinal`, only the index by status can serve this. Given `=`, and statistics from when all
// were pending, PostgreSQL walks the primary key past every trajectory that has ended.
const statusIs = (status: string): string => `status BETWEEN '${status}' AND '${status}'`;

export async function readRunState(reader: Reader, runId: string): Promise<RunState | undefined> {
  const sql = `SELECT kind, status, owner, intake, ${tallied("spent_tokens")} AS "spentTokens",
    ${tallied("spent_cost")} AS "spentCost" FROM runs WHERE id = ?`;
  return (await reader.query<RunState>(sql, [runId]))[0];
}

export function mayWork(state: RunState | undefined, supervisorId: string): boolean {
  if (state?.status !== "queued" && state?.status !== "running") return false;
  return state.owner === null || state.owner === supervisorId;
}

export function leasesOf(reader: Reader, runId: string, workerId: string): Promise<Lease[]> {
  const sql = `SELECT ${LEASE_COLUMNS} FROM trajectories WHERE run_id = ? AND status = 'running' AND owner = ?`;
  return reader.query<Lease>(sql, [runId, workerId]);
}

export async function forgetEvents(
  transaction: Transaction,
  runId: string,
  leases: readonly { ordinal: number }[],
): Promise<void> {
  if (leases.length > 0)
    await transaction.execute(`DELETE FROM event_chunks WHERE run_id = ? AND ${among(leases)}`, [runId]);
}

export async function putBackBroken(
  transaction: Transaction,
  runId: string,
  lease: Lease,
  cause: string,
): Promise<void> {
  await transaction.execute(
    `UPDATE trajectories SET status = 'pending', owner = NULL, failures = failures + 1, cause = ? WHERE run_id = ? AND ordinal = ?`,
    [causeText(cause), runId, lease.ordinal],
  );
}

/** Takes pending trajectories in order. A suspect is taken only by an idle worker, and nothing is taken past it. */
async function claim(
  transaction: Transaction,
  { runId, workerId, claimsEnd = Infinity }: LeaseHolder,
  room: number,
  idle: boolean,
  passedOver: readonly [from: number, to: number][],
): Promise<Claim[]> {
  const outside = passedOver.map(() => "AND (ordinal < ? OR ordinal >= ?)").join(" ");
  const pending = await transaction.query<Lease>(
    `SELECT ${LEASE_COLUMNS} FROM trajectories WHERE run_id = ? AND ${statusIs("pending")} ${outside}
     ORDER BY status, ordinal LIMIT ? ${rowLock(transaction, "FOR UPDATE SKIP LOCKED")}`,
    [runId, ...passedOver.flat(), room],
  );
  const next = pending.filter(({ ordinal }) => ordinal < claimsEnd);
  const suspectAt = next.findIndex(({ suspect }) => suspect >= RUNS_ALONE_AT);
  const taken = suspectAt < 0 ? next : next.slice(0, suspectAt === 0 && idle ? 1 : suspectAt);
  if (taken.length === 0) return [];
  // Most claims are one stretch, and a statement that names no ordinal is prepared only once.
  const ends = [taken[0]?.ordinal ?? 0, taken.at(-1)?.ordinal ?? 0] as const;
  const isStretch = ends[1] - ends[0] + 1 === taken.length;
  await transaction.execute(
    `UPDATE trajectories SET status = 'running', owner = ?, attempt = attempt + 1
     WHERE run_id = ? AND ${isStretch ? "ordinal BETWEEN ? AND ?" : among(taken)}`,
    [workerId, runId, ...(isStretch ? ends : [])],
  );
  await forgetEvents(
    transaction,
    runId,
    taken.filter(({ attempt }) => attempt > 0),
  );
  const tasks = await readStoredTasks(
    transaction,
    runId,
    taken.map(({ taskIndex }) => taskIndex),
  );
  return taken.map((lease) => {
    const task = tasks.get(lease.taskIndex);
    if (!task) throw new Error(`The store has lost task ${lease.taskIndex} of the run ${runId}.`);
    return { task, ...lease, attempt: lease.attempt + 1 };
  });
}

/** The caller has locked the run. */
export async function finishIfDone(transaction: Transaction, runId: string): Promise<boolean> {
  const open = ["pending", "running", "waiting"];
  const changed = await transaction.execute(
    `UPDATE runs SET status = 'finished', message = NULL, finished_at = ? WHERE id = ? AND status IN ('queued', 'running', 'paused')
     AND intake IS NULL AND NOT EXISTS (SELECT 1 FROM trajectories WHERE run_id = ? AND status IN (${placeholders(open.length)}))`,
    [Date.now(), runId, runId, ...open],
  );
  if (changed > 0) await announceEnd(transaction, runId, "finished");
  return changed > 0;
}

/** The attempt that the worker holds of each of these trajectories, whose rows it locks, or else of any. */
async function readHeld(
  reader: Reader,
  { runId, workerId }: LeaseHolder,
  only?: readonly { ordinal: number }[],
): Promise<Map<number, number>> {
  if (only?.length === 0) return new Map();
  const rows = await reader.query<{ ordinal: number; attempt: number }>(
    `SELECT ordinal, attempt FROM trajectories WHERE run_id = ? AND status = 'running' AND owner = ?
     ${only ? `AND ${among(only)} ORDER BY ordinal ${rowLock(reader, "FOR UPDATE")}` : ""}`,
    [runId, workerId],
  );
  return new Map(rows.map(({ ordinal, attempt }) => [ordinal, attempt]));
}

async function hasAny(reader: Reader, runId: string, status: "pending" | "running"): Promise<boolean> {
  const sql = `SELECT 1 AS found FROM trajectories WHERE run_id = ? AND ${statusIs(status)} ORDER BY status, ordinal LIMIT 1`;
  return (await reader.query(sql, [runId])).length > 0;
}

/**
 * How many the worker may take within the run's concurrency. To replace the `freed` that this write has ended cannot
 * raise the number under way, so only a worker that wants more counts them, and waits its turn to do so.
 */
async function roomFor(transaction: Transaction, holder: LeaseHolder, wanted: number, freed: number): Promise<number> {
  const { runId, concurrency } = holder;
  if (wanted <= freed) return wanted;
  if (!(await hasAny(transaction, runId, "pending"))) return 0;
  await lockGrowth(transaction, runId);
  const sql = "SELECT COUNT(*) AS running FROM trajectories WHERE run_id = ? AND status = 'running'";
  const [{ running } = { running: 0 }] = await transaction.query<{ running: number }>(sql, [runId]);
  return Math.min(wanted, concurrency - running);
}

/** Whether an open run only waits for its trainer. It takes no lock, so an idle runner can ask often. */
export async function awaitsTrainer(store: Store, { runId, supervisorId }: LeaseHolder): Promise<boolean> {
  const state = await readRunState(store, runId);
  if (!state?.intake || state.status !== "running" || !mayWork(state, supervisorId)) return false;
  if (state.intake === "held") return true;
  return !(await hasAny(store, runId, "pending")) && !(await hasOverdue(store, runId));
}

const MARK_QUIET = "INSERT INTO quiet_runners (run_id, worker_id) VALUES (?, ?) ON CONFLICT DO NOTHING";

const MARK_STARTED = `UPDATE runs SET status = 'running', started_at = COALESCE(started_at, ?)
  WHERE id = ? AND status = 'queued'`;

/** Stores what the worker still holds the lease of. Returns how many leases that ends, and `WorkAssignment.held`. */
async function storeReport(
  transaction: Transaction,
  holder: LeaseHolder,
  report: WorkReport,
  kind: RunKind,
): Promise<{ freed: number; held?: Map<number, number> }> {
  const { runId, workerId, searchSlot, scoresFor } = holder;
  const { waiting: asked = [], progress } = report;
  const reported = [...asked, ...report.finished, ...report.broken.map(({ lease }) => lease), ...progress];
  if (kind === "training") await lockBatches(transaction, runId, reported);
  const held = report.listsLeases ? await readHeld(transaction, holder) : undefined;
  const fenced = held && transaction.dialect === "sqlite" ? held : await readHeld(transaction, holder, reported);
  const holds = ({ ordinal, attempt }: { ordinal: number; attempt: number }): boolean =>
    fenced.get(ordinal) === attempt;

  const finished = report.finished.filter(holds);
  const broken = report.broken.filter(({ lease }) => holds(lease));
  const waiting = asked.filter(holds);
  const run = { id: runId, searchSlot, scoresFor: scoresFor && { ...scoresFor, workerId } };
  await writeResults(transaction, run, finished, [...progress.filter(holds), ...waiting]);
  for (const { lease, cause } of broken) await putBackBroken(transaction, runId, lease, cause);
  for (const { ordinal, wait } of waiting) await markWaiting(transaction, { runId, ordinal }, wait);
  // One that failed keeps its checkpoint, from which a retry starts.
  const over = finished.filter(({ attempt, result }) => attempt > 1 && result.status !== "failed");
  await forgetWaits(
    transaction,
    runId,
    over.map(({ ordinal }) => ordinal),
  );
  return { freed: finished.length + broken.length + waiting.length, held };
}

async function exchange(transaction: Transaction, holder: LeaseHolder, report: WorkReport): Promise<WorkAssignment> {
  const { runId, workerId } = holder;
  await beginWrite(transaction, runId, workerId, report.spent, report.number);
  const state = await readRunState(transaction, runId);
  if (!state) return { state, claims: [], held: new Map() };
  const works = mayWork(state, holder.supervisorId);
  if (works && state.status === "queued") {
    await transaction.execute(MARK_STARTED, [Date.now(), runId]);
    state.status = "running";
  }
  const { freed, held } = await storeReport(transaction, holder, report, state.kind);
  if (report.listsLeases) await answerOverdue(transaction, runId);

  const isHeld = state.intake === "held";
  if (isHeld && report.isQuiet) await transaction.execute(MARK_QUIET, [runId, workerId]);
  const room = works && !isHeld ? await roomFor(transaction, holder, report.room, freed) : 0;
  const stalled = room > 0 && state.intake === "open" ? await stalledRanges(transaction, runId) : [];
  const claims = room > 0 ? await claim(transaction, holder, room, report.underWay === 0, stalled) : [];
  return { state, claims, held };
}

/**
 * Finishes a run that has nothing under way, or pauses one that only waits. It comes after the worker's write has
 * committed, so of two last writers at least one sees both, and the lock lets only one of them end the run.
 */
async function settleIfIdle(store: Store, holder: LeaseHolder, state: RunState): Promise<RunStatus> {
  const { runId, claimsEnd } = holder;
  if (state.status === "finished" || state.status === "cancelled" || state.intake === "held") return state.status;
  // An open run cannot end. But its pending rows may be locked by a suspended process, which only a wait finds out.
  if (state.intake && !(await hasAny(store, runId, "pending"))) return state.status;
  if (await hasAny(store, runId, "running")) return state.status;
  return store.write(async (transaction) => {
    await lockRun(transaction, runId);
    if (await finishIfDone(transaction, runId)) return "finished";
    return (await pauseIfOnlyWaiting(transaction, runId, claimsEnd)) ? "paused" : state.status;
  });
}

/** Stores a runner's results and progress and leases its next trajectories, in one transaction. It may be repeated. */
export async function reportAndClaim(store: Store, holder: LeaseHolder, report: WorkReport): Promise<WorkAssignment> {
  const assignment = await store.write((transaction) => exchange(transaction, holder, report));
  const { state, claims } = assignment;
  if (!state || claims.length > 0) return assignment;
  return { ...assignment, state: { ...state, status: await settleIfIdle(store, holder, state) } };
}

const RELEASE = "UPDATE trajectories SET status = 'pending', owner = NULL WHERE run_id = ? AND status = 'running'";

/** Puts back some of a worker's trajectories, while it goes on with the rest. */
export function releaseLeasesOf(store: Store, { runId, workerId }: LeaseHolder, ordinals: number[]): Promise<void> {
  return store.write(async (transaction) => {
    await lockRun(transaction, runId);
    await transaction.execute(`${RELEASE} AND owner = ? AND ordinal IN (${ordinals.join()})`, [runId, workerId]);
  });
}

/** Puts a worker's trajectories back, or with no worker named, everyone's. It does not count as a failure. */
export async function releaseIn(transaction: Transaction, runId: string, workerId?: string): Promise<void> {
  if (workerId === undefined) await transaction.execute(RELEASE, [runId]);
  else await transaction.execute(`${RELEASE} AND owner = ?`, [runId, workerId]);
}

/** For a worker that has exited. */
export function releaseLeases(store: Store, runId: string, workerId: string): Promise<void> {
  return store.write(async (transaction) => {
    await lockRun(transaction, runId);
    await releaseIn(transaction, runId, workerId);
    await foldTally(transaction, runId, workerId);
  });
}

/** Puts back what workers that are no longer registered hold of the runs that are going. */
export async function releaseOrphanedLeases(store: Store): Promise<void> {
  const orphaned = "trajectories.owner NOT IN (SELECT id FROM workers)";
  const runs = await store.query<{ id: string }>(
    `SELECT id FROM runs WHERE status IN ('queued', 'running') AND kind NOT IN ('import', 'served')
     AND (SELECT COUNT(*) FROM trajectories WHERE run_id = runs.id AND status = 'running' AND ${orphaned}) > 0`,
  );
  for (const { id } of runs)
    await store.write(async (transaction) => {
      await lockRun(transaction, id);
      await transaction.execute(`${RELEASE} AND ${orphaned}`, [id]);
    });
}
