import { type ModeChanges, OTHER_MODE, UNREAD_MODE } from "@/core/failures";
import { groupedBy } from "@/core/lists";
import { type AssignedModes, latestExplainJob, readAssignedModes } from "@/server/store/failure-modes";
import type { Store } from "@/server/store/store";
import { scoredOrdinals } from "../analysis/failure-groups";
import { differenceOf, pairedDifference } from "../statistics/paired-difference";
import { isScoredPair } from "./pair-tasks";
import type { PairedRuns } from "./paired-runs";
import type { RunResults } from "./task-results";

/** A failure whose reply could not be read may be of any mode, so it is shown apart. */
const UNREAD = { mode_id: "unread", title: UNREAD_MODE } as const;
type ModeKey = number | null | "unread";

interface Side extends AssignedModes {
  simulated: boolean;
  countOf(taskIndex: number, modeId: ModeKey): number;
}

/** Undefined unless every failure is assigned, since one that is not would read as a mode removed. */
async function sideOf(store: Store, { run, view: { table } }: RunResults): Promise<Side | undefined> {
  const job = run.view ? undefined : await latestExplainJob(store, run.id);
  if (!job) return undefined;
  const found = await readAssignedModes(store, job);
  const incorrect = scoredOrdinals(table).filter((at) => !table.counts.correct[at]);
  if (!incorrect.every((at) => found.assigned.has(at))) return undefined;
  const byTask = groupedBy(incorrect, (at) => table.counts.task_index[at]);
  const keyOf = (at: number): ModeKey | undefined =>
    found.assigned.get(at)?.unread ? "unread" : found.assigned.get(at)?.mode_id;
  const countOf: Side["countOf"] = (taskIndex, modeId) =>
    byTask.get(taskIndex)?.filter((at) => keyOf(at) === modeId).length ?? 0;
  return { ...found, countOf, simulated: job.plan.simulated || found.set?.simulated === true };
}

/** How often each kept mode occurs in A and in B, paired by task. */
export async function modeChanges(store: Store, paired: PairedRuns): Promise<ModeChanges | undefined> {
  const a = await sideOf(store, paired.a);
  const b = a && (await sideOf(store, paired.b));
  if (!a?.set || !b || a.set.set_id !== b.set?.set_id) return undefined;
  const pairs = paired.shared.filter(isScoredPair);
  const scale = { passOrFail: pairs.every((pair) => pair.a.scored === 1 && pair.b.scored === 1), unit: true, span: 1 };
  const modes = [...a.modes, { mode_id: null, title: OTHER_MODE }, UNREAD].map(({ mode_id, title }) => {
    const totals = { a: 0, b: 0 };
    const differences = pairs.map((pair) => {
      const [inA, inB] = [a.countOf(pair.a.taskIndex, mode_id), b.countOf(pair.b.taskIndex, mode_id)];
      [totals.a, totals.b] = [totals.a + inA, totals.b + inB];
      return differenceOf(inA / pair.a.scored, inB / pair.b.scored);
    });
    const { difference, ci95 } = pairedDifference(differences, scale);
    return { title, ...totals, difference, ci95 };
  });
  return {
    modes: modes.filter((mode) => mode.title !== UNREAD_MODE || mode.a + mode.b > 0),
    simulated: a.simulated || b.simulated,
  };
}
