import { NotFoundError } from "@/core/errors";
import { type JobBudget, type JobProgress, type JobSpend, type JobStatus, NO_SPEND } from "@/core/job";
import type { ModelConfig } from "@/core/model-config";
import type { Origin } from "@/core/origin";
import { insertRows, storable } from "./database";
import type { Job as JobRow } from "./generated/sqlite/client";
import { type Holding, requireHolding } from "./keyed-requests";
import type { Store } from "./store";

/** What is fixed when a job starts. */
export interface JobPlan {
  /** Of whoever started it. It governs the job's own model; the run's agent keeps the run's. */
  origin: Origin;
  /** Their name, for the runs that it launches. */
  author?: string;
  input: unknown;
  /** The model that it asks, if not the run's. */
  model?: ModelConfig;
  /** It rolls out the run's agent, and so needs the run's code. */
  rollsOut: boolean;
  forecast: JobSpend;
  simulated: boolean;
  /** A model that it uses and whose price is unknown. */
  unpriced?: string;
}

export interface JobRecord extends Omit<
  JobRow,
  "status" | "plan" | "budget" | "spent" | "progress" | "warnings" | "result" | "outside"
> {
  status: JobStatus;
  plan: JobPlan;
  budget: JobBudget;
  spent: JobSpend;
  progress: JobProgress;
  warnings: string[];
  result: unknown;
  outside: "no" | "asked" | "yes";
}

export type NewJob = Pick<
  JobRecord,
  "id" | "runId" | "kind" | "subject" | "title" | "plan" | "budget" | "progress" | "outside" | "owner"
> & { openKey: string };

function toRecord(row: JobRow): JobRecord {
  const { plan, budget, spent, progress, warnings, result } = row;
  const parsed = Object.entries({ plan, budget, spent, progress, warnings, result }).map(([name, json]) => [
    name,
    JSON.parse(json ?? "null") as unknown,
  ]);
  return { ...row, ...Object.fromEntries(parsed) } as JobRecord;
}

/** Stores a job, unless one with its `openKey` is open. Returns whichever stands. */
export function createJob(store: Store, job: NewJob, holding?: Holding): Promise<JobRecord> {
  const { runId, openKey } = job;
  const create = {
    ...job,
    ...{ title: storable(job.title), subject: storable(job.subject), status: "running", createdAt: Date.now() },
    ...{ plan: JSON.stringify(job.plan), budget: JSON.stringify(job.budget) },
    ...{ spent: JSON.stringify(NO_SPEND), progress: JSON.stringify(job.progress) },
  };
  return store.write(async (transaction) => {
    const { prisma } = transaction;
    if (holding) await requireHolding(transaction, holding);
    if ((await prisma.run.count({ where: { id: runId } })) === 0)
      throw new NotFoundError(`The run ${runId} has been deleted.`);
    return toRecord(await prisma.job.upsert({ where: { openKey }, create, update: { openKey } }));
  });
}

export async function findJob({ prisma }: Store, id: string): Promise<JobRecord | undefined> {
  const row = await prisma.job.findUnique({ where: { id: storable(id) } });
  return row ? toRecord(row) : undefined;
}

export async function getJob(store: Store, id: string): Promise<JobRecord> {
  const job = await findJob(store, id);
  if (!job) throw new NotFoundError(`No job has the id "${id}", or its run has been deleted.`);
  return job;
}

/** Newest first. */
export async function readJobs(
  { prisma }: Store,
  { limit, ...given }: { runId?: string; kind?: string; subject?: string; limit?: number },
): Promise<JobRecord[]> {
  const where = Object.fromEntries(Object.entries(given).map(([name, text]) => [name, text && storable(text)]));
  const rows = await prisma.job.findMany({ where, orderBy: [{ createdAt: "desc" }, { id: "asc" }], take: limit });
  return rows.map(toRecord);
}

/** Its process stops when it finds the job gone. */
export function deleteJob(store: Store, id: string): Promise<void> {
  return store.write(async ({ prisma }) => {
    await prisma.job.deleteMany({ where: { id } });
    await prisma.jobEntry.deleteMany({ where: { jobId: id } });
  });
}

export type ActiveJob = Pick<JobRow, "id" | "status" | "owner" | "holder">;

/** Those that want a process, or have one. */
export function listActiveJobs(store: Store): Promise<ActiveJob[]> {
  return store.query("SELECT id, status, owner, holder FROM jobs WHERE status = 'running' OR holder IS NOT NULL");
}

type Condition = Partial<Pick<JobRow, "owner" | "holder">> & { status?: JobStatus[] };
type Change = Partial<Omit<JobRecord, "id" | "runId" | "kind" | "plan" | "openKey" | "createdAt" | "finishedAt">>;

function dataOf({ budget, spent, progress, warnings, result, message, ...plain }: Change): Partial<JobRow> {
  const json = Object.entries({ budget, spent, progress, warnings, result }).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, JSON.stringify(value)]],
  );
  const hasEnded = plain.status !== undefined && plain.status !== "running" && plain.status !== "paused";
  return {
    ...plain,
    ...(Object.fromEntries(json) as Partial<JobRow>),
    message: message && storable(message),
    ...(hasEnded && { openKey: null, finishedAt: Date.now() }),
  };
}

/** Changes a job only if it is still as `when` says, and tells whether it was. */
export async function changeJob(store: Store, id: string, when: Condition, change: Change): Promise<boolean> {
  const where = { ...when, id, status: when.status && { in: when.status } };
  return (await store.write(({ prisma }) => prisma.job.updateMany({ where, data: dataOf(change) }))).count > 0;
}

/** Writes entries together with what they cost. False, with nothing written, once the job is not the holder's. */
export function saveJobWork(
  store: Store,
  { id, runId }: Pick<JobRecord, "id" | "runId">,
  holder: string,
  change: Pick<Change, "spent" | "progress" | "warnings">,
  entries: ReadonlyMap<string, string>,
): Promise<boolean> {
  return store.write(async (transaction) => {
    const { prisma } = transaction;
    // A run that is being deleted loses its own row first.
    if ((await prisma.run.count({ where: { id: runId } })) === 0) return false;
    if ((await prisma.job.updateMany({ where: { id, holder }, data: dataOf(change) })).count === 0) return false;
    const rows = [...entries].map(([key, value]) => [id, key, runId, value]);
    const replace = "ON CONFLICT (job_id, key) DO UPDATE SET value = excluded.value";
    await insertRows(transaction, "job_entries", ["job_id", "key", "run_id", "value"], rows, replace);
    return true;
  });
}

export function countJobEntries({ prisma }: Store, jobId: string): Promise<number> {
  return prisma.jobEntry.count({ where: { jobId } });
}

export async function readJobEntry({ prisma }: Store, jobId: string, key: string): Promise<unknown> {
  const row = await prisma.jobEntry.findUnique({ where: { jobId_key: { jobId, key } } });
  return row ? JSON.parse(row.value) : undefined;
}

/** The entries whose keys start with `prefix`, by the rest of their key. */
export async function readJobEntries({ prisma }: Store, jobId: string, prefix: string): Promise<Map<string, unknown>> {
  const rows = await prisma.jobEntry.findMany({
    where: { jobId, key: { startsWith: prefix } },
    orderBy: { key: "asc" },
  });
  return new Map(rows.map(({ key, value }) => [key.slice(prefix.length), JSON.parse(value)]));
}
