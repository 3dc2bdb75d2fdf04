import { InputError, NotFoundError } from "@/core/errors";
import {
  EXPLAIN_JOB,
  type ExplainOptions,
  type ExplainRequest,
  type Explanation,
  type Mode,
  type ModeEdit,
  type ModeSet,
  OTHER_MODE,
} from "@/core/failures";
import type { Job, JobSpend } from "@/core/job";
import { groupedBy } from "@/core/lists";
import { trajectoryId } from "@/core/run-record";
import { suggestion } from "@/core/suggest";
import { describeJob, startJob } from "@/server/runs/control/control-job";
import type { Services } from "@/server/runs/control/services";
import { getModeSet, latestExplainJob, readAssignedModes, saveModes } from "@/server/store/failure-modes";
import { getRun } from "@/server/store/runs";
import type { Store } from "@/server/store/store";
import { selectTrajectories } from "../analysis/select-trajectories";
import { clusteredInterval } from "../statistics/rate-contrast";
import { forecastReading } from "./ask-about";
import { SAMPLE_SIZE } from "./explain-job";

async function planExplain(
  services: Services,
  runId: string,
  { model, modes }: ExplainOptions,
): Promise<{ set_id: string | undefined; forecast: JobSpend; total: number }> {
  const run = await getRun(services.store, runId);
  const set = modes === undefined ? undefined : await getModeSet(services.store, modes);
  const { ordinals } = await selectTrajectories(services.store, run, { correct: false });
  const sampled = set ? [] : ordinals.slice(0, SAMPLE_SIZE);
  const naming = sampled.slice(0, 1);
  const read = [...ordinals, ...sampled, ...naming];
  const { forecast } = await forecastReading(services, run, read, { choice: model, whole: false });
  return { set_id: set?.set_id, forecast, total: ordinals.length };
}

export async function forecastExplain(services: Services, runId: string, options: ExplainOptions): Promise<JobSpend> {
  return (await planExplain(services, runId, options)).forecast;
}

export async function startExplain(services: Services, runId: string, request: ExplainRequest): Promise<Job> {
  const { set_id, forecast, total } = await planExplain(services, runId, request);
  return startJob(services, {
    ...{ kind: EXPLAIN_JOB, runId, input: { set_id }, forecast, model: request.model, budget: request.budget },
    title: "Sorting failures into modes",
    steps: { unit: "failures", total },
  });
}

const OTHER = { mode_id: null, title: OTHER_MODE, description: "None of the named modes fits." };

/** What the run's newest explaining job has counted so far, or null if it has had none. */
export async function latestExplanation(store: Store, runId: string, source?: string): Promise<Explanation | null> {
  const run = await getRun(store, runId);
  const job = await latestExplainJob(store, runId);
  if (!job) return null;
  const { set, modes, assigned } = await readAssignedModes(store, job);
  const { table, ordinals: incorrect } = await selectTrajectories(store, run, { correct: false, source });
  const ordinals = Array.from(incorrect).filter((at) => assigned.has(at));
  const tasks = [...groupedBy(ordinals, (at) => table.counts.task_index[at]).values()];
  const counted = (ordinals.length === 0 ? [] : [...modes, OTHER]).map(({ mode_id, title, description }) => {
    const has = (at: number): boolean => assigned.get(at)?.mode_id === mode_id;
    const members = ordinals.filter(has);
    const shown = members.find((at) => assigned.get(at)?.quote) ?? members[0];
    const { seq = null, quote: text = "" } = assigned.get(shown ?? -1) ?? {};
    return {
      ...{ mode_id, title, description, count: members.length, share: members.length / ordinals.length },
      ci95: clusteredInterval(tasks.map((task) => ({ count: task.length, hits: task.filter(has).length }))),
      ids: members.map((at) => trajectoryId(runId, at)),
      example: shown === undefined ? null : { id: trajectoryId(runId, shown), seq, text },
    };
  });
  return {
    modes: counted.sort((a, b) => Number(a.mode_id === null) - Number(b.mode_id === null) || b.count - a.count),
    ...{ set_id: set?.set_id ?? null, revision: set?.revision ?? null },
    ...{ assigned: ordinals.length, incorrect: incorrect.length },
    unread: ordinals.filter((at) => assigned.get(at)?.unread).length,
    simulated: job.plan.simulated || set?.simulated === true,
    job: describeJob(job),
  };
}

export async function getExplanation(store: Store, runId: string, source?: string): Promise<Explanation> {
  const explanation = await latestExplanation(store, runId, source);
  if (!explanation) throw new NotFoundError(`The failures of the run ${runId} have not been sorted into modes.`);
  return explanation;
}

/** Renames a mode or merges it into another, for every run that uses the set. No model is asked again. */
export async function editMode(store: Store, id: string, edit: ModeEdit): Promise<ModeSet> {
  const set = await getModeSet(store, id);
  const standing = set.modes.filter(({ merged_into }) => merged_into === undefined);
  function find(wanted: ModeEdit["mode"]): Mode {
    const mode = standing.find(({ mode_id, title }) => wanted === mode_id || wanted === title);
    const titles = standing.map(({ title }) => title);
    if (!mode) throw new NotFoundError(`There is no failure mode "${wanted}". ${suggestion(String(wanted), titles)}`);
    return mode;
  }
  const mode = find(edit.mode);
  const { title = mode.title, description = mode.description } = edit;
  if ([...standing, OTHER].some((other) => other !== mode && other.title.toLowerCase() === title.toLowerCase()))
    throw new InputError(`There is already a mode "${title}". Choose another title, or merge the two.`);
  const into = edit.merge_into === undefined ? undefined : find(edit.merge_into).mode_id;
  if (into === mode.mode_id) throw new InputError("A mode cannot be merged into itself.");
  const modes = set.modes.map((each) => {
    if (each === mode) return { ...each, title, description, merged_into: into };
    return each.merged_into === mode.mode_id ? { ...each, merged_into: into ?? mode.mode_id } : each;
  });
  return saveModes(store, { ...set, modes, revision: edit.revision ?? set.revision });
}
