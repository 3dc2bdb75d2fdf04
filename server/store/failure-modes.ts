import { z } from "zod";
import { ConflictError, NotFoundError } from "@/core/errors";
import { EXPLAIN_JOB, type Mode, modeSchema, type ModeSet, OTHER_MODE, UNREAD_MODE } from "@/core/failures";
import { type Asked, audit } from "./audit";
import { storable } from "./database";
import type { ModeSet as Row } from "./generated/sqlite/client";
import { type JobRecord, readJobEntries, readJobEntry, readJobs } from "./jobs";
import type { Store } from "./store";

/** The keys of an explaining job's entries: the modes as it began with them, and each failure's, by ordinal. */
export const MODES_KEY = "modes";
export const ASSIGNED_PREFIX = "assigned ";

export const explainInputSchema = z.object({ set_id: z.string().optional() });

export const assignmentSchema = z.object({
  mode_id: z.number().nullable(),
  seq: z.number().nullable(),
  quote: z.string(),
  unread: z.boolean(),
});
export type Assignment = z.output<typeof assignmentSchema>;

function toModeSet({ id, name, simulated, modes, revision }: Row): ModeSet {
  return { set_id: id, name, simulated: simulated === 1, revision, modes: JSON.parse(modes) as Mode[] };
}

/** Newest first. */
export async function listModeSets({ prisma }: Store): Promise<ModeSet[]> {
  return (await prisma.modeSet.findMany({ orderBy: { createdAt: "desc" } })).map(toModeSet);
}

async function findModeSet({ prisma }: Store, id: string): Promise<ModeSet | undefined> {
  const row = await prisma.modeSet.findUnique({ where: { id: storable(id) } });
  return row ? toModeSet(row) : undefined;
}

const setIdOf = ({ id, plan }: JobRecord): string => explainInputSchema.parse(plan.input).set_id ?? id;

export async function latestExplainJob(store: Store, runId: string): Promise<JobRecord | undefined> {
  return (await readJobs(store, { runId, kind: EXPLAIN_JOB, limit: 1 }))[0];
}

/** By its own id, or that of a run that it was last used on. */
export async function getModeSet(store: Store, id: string): Promise<ModeSet> {
  const job = await latestExplainJob(store, id);
  const set = await findModeSet(store, job ? setIdOf(job) : id);
  if (!set) throw new NotFoundError(`No failure modes are kept under "${id}". Give their id, or an explained run's.`);
  return set;
}

/** Does nothing the second time. */
export async function keepModeSet(store: Store, set: Omit<ModeSet, "revision">): Promise<void> {
  const [id, name, modes] = [set.set_id, storable(set.name), JSON.stringify(set.modes)];
  const create = { id, name, modes, simulated: Number(set.simulated), createdAt: Date.now() };
  await store.write(({ prisma }) => prisma.modeSet.upsert({ where: { id }, create, update: { id } }));
}

export async function saveModes(store: Store, { set_id: id, revision, modes }: ModeSet): Promise<ModeSet> {
  const data = { modes: JSON.stringify(modes), revision: revision + 1 };
  const { count } = await store.write(({ prisma }) => prisma.modeSet.updateMany({ where: { id, revision }, data }));
  if (count === 0) throw new ConflictError("These failure modes were changed meanwhile. Look at them, and try again.");
  return getModeSet(store, id);
}

/** The runs that used them keep their counts, titles and merges. */
export async function forgetModeSet(asked: Asked, id: string): Promise<ModeSet> {
  const { store } = asked;
  const set = await getModeSet(store, id);
  const users = (await readJobs(store, { kind: EXPLAIN_JOB })).filter((job) => setIdOf(job) === set.set_id);
  await store.write(async ({ prisma }) => {
    const where = { key: MODES_KEY, jobId: { in: users.map(({ id }) => id) } };
    await prisma.jobEntry.updateMany({ where, data: { value: JSON.stringify(set.modes) } });
    await prisma.modeSet.deleteMany({ where: { id: set.set_id } });
  });
  await audit(asked, "deleted the failure modes", `of ${set.name} (${set.set_id})`);
  return set;
}

export interface AssignedModes {
  /** Unless it is not named yet, or is forgotten. */
  set: ModeSet | undefined;
  /** Without those that were merged into another. */
  modes: Mode[];
  /** By ordinal, with merges applied. */
  assigned: Map<number, Assignment>;
}

export async function readAssignedModes(store: Store, job: JobRecord): Promise<AssignedModes> {
  const entries = await readJobEntries(store, job.id, ASSIGNED_PREFIX);
  const set = await findModeSet(store, setIdOf(job));
  const all = set?.modes ?? z.array(modeSchema).parse((await readJobEntry(store, job.id, MODES_KEY)) ?? []);
  const standing = new Map<number | null, number>(all.map((mode) => [mode.mode_id, mode.merged_into ?? mode.mode_id]));
  const assigned = [...entries].map(([ordinal, value]): [number, Assignment] => {
    const assignment = assignmentSchema.parse(value);
    return [Number(ordinal), { ...assignment, mode_id: standing.get(assignment.mode_id) ?? null }];
  });
  const modes = all.filter(({ merged_into }) => merged_into === undefined);
  return { set, modes, assigned: new Map(assigned.sort(([a], [b]) => a - b)) };
}

export async function ordinalsOfMode(store: Store, runId: string, title: string): Promise<Set<number>> {
  const job = await latestExplainJob(store, runId);
  if (!job) return new Set();
  const { modes, assigned } = await readAssignedModes(store, job);
  if (title === UNREAD_MODE)
    return new Set([...assigned].flatMap(([ordinal, { unread }]) => (unread ? [ordinal] : [])));
  const wanted = title === OTHER_MODE ? null : modes.find((mode) => mode.title === title)?.mode_id;
  return new Set([...assigned].flatMap(([ordinal, { mode_id }]) => (mode_id === wanted ? [ordinal] : [])));
}

export async function readAssignment(store: Store, runId: string, ordinal: number): Promise<Assignment | undefined> {
  const job = await latestExplainJob(store, runId);
  return assignmentSchema.optional().parse(job && (await readJobEntry(store, job.id, ASSIGNED_PREFIX + ordinal)));
}
