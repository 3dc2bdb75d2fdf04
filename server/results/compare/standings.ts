import { createHash } from "node:crypto";
import { groupedBy } from "@/core/lists";
import { differenceOf } from "../statistics/paired-difference";
import { compareResults, type DescribedDifference } from "./compare-results";
import { type Contender, contenderOf } from "./contender";
import type { RunResults } from "./task-results";
import { stoppedEarly } from "@/core/run-record";

export interface Standing extends Contender {
  /** Set when it stands for one data source of a run that has several. */
  data_source: string | null;
  /** Equal means share a rank. Null for one that is not ranked, and `unranked` then says why. */
  rank: number | null;
  unranked: string | null;
  /** This one minus the first, paired by task. Null for the first. */
  against_first: DescribedDifference | null;
}

/** Runs whose means can be ranked: they had the same tasks, labels and reward, and are all simulated or all real. */
export interface Standings {
  tasks: number;
  reward: string;
  simulated: boolean;
  unit_scores: boolean;
  entries: Standing[];
}

/** A whole run, or with `source` one of its data sources. */
export interface Entrant {
  results: RunResults;
  source?: number;
}

/** A run that loses its hard tasks to errors would otherwise come first. */
const LEAST_SCORED_SHARE = 0.9;

/** A run that stopped early stands for the tasks that it ran, so it is ranked only beside those that ran the same. */
function narrowed({ results, source }: Entrant): RunResults {
  const stopped = stoppedEarly(results.run);
  if (source === undefined && !stopped) return results;
  const tasks = results.tasks.filter(
    (task) => (source === undefined || task.source === source) && (!stopped || task.scored + task.missing > 0),
  );
  return { ...results, tasks };
}

function kindOfWork(entrant: Entrant): string {
  const { results, source } = entrant;
  return results.view.memo(`kind of work ${source}`, () => {
    const tasks = narrowed(entrant).tasks.map(({ identity, label, source: at }) => {
      const scoring = results.sources[at];
      return `${identity} ${scoring?.reward} ${scoring?.reward_hash} ${JSON.stringify(scoring?.reward_versions)} ${label}`;
    });
    return `${results.simulated} ${createHash("sha256").update(tasks.sort().join("\n")).digest("hex")}`;
  });
}

function whyUnranked({ run, tasks }: RunResults): string | null {
  if (run.status !== "finished") return `It is ${run.status}.`;
  const scored = tasks.reduce((sum, task) => sum + task.scored, 0);
  const ended = tasks.reduce((sum, task) => sum + Math.max(1, task.scored + task.missing), 0);
  const isEnough = scored > 0 && scored >= LEAST_SCORED_SHARE * ended;
  return isEnough ? null : `Under ${LEAST_SCORED_SHARE * 100}% of it is scored.`;
}

function ranked(entrants: readonly Entrant[]): Standings {
  const unit = entrants.every(({ results }) => results.range.unit);
  const rows = entrants
    .map((entrant) => {
      const results = narrowed(entrant);
      const data_source = entrant.source === undefined ? null : (results.sources[entrant.source]?.name ?? null);
      const entry = { ...contenderOf(results, results.tasks, unit), data_source, unranked: whyUnranked(results) };
      return { results, entry, mean: entry.mean ?? -Number.MAX_VALUE };
    })
    .sort(
      (one, other) =>
        Number(one.entry.unranked !== null) - Number(other.entry.unranked !== null) ||
        differenceOf(one.mean, other.mean) ||
        one.entry.created_at - other.entry.created_at,
    );
  const first = rows[0] as (typeof rows)[number];
  const { tasks, sources, simulated } = first.results;
  function againstFirst(results: RunResults): DescribedDifference | null {
    if (results === first.results || first.entry.unranked !== null) return null;
    return compareResults(first.results, results, { a: "the first", b: "this run" });
  }
  return {
    tasks: tasks.length,
    reward: [...new Set(tasks.map(({ source }) => sources[source]?.reward))].join(", "),
    simulated,
    unit_scores: unit,
    entries: rows.map(({ results, entry, mean }) => ({
      ...entry,
      rank: entry.unranked === null ? 1 + rows.findIndex((other) => differenceOf(other.mean, mean) === 0) : null,
      against_first: againstFirst(results),
    })),
  };
}

/** One table for each kind of work: real before simulated, and the most tasks first. */
export function standingsOf(entrants: readonly Entrant[]): Standings[] {
  return [...groupedBy(entrants, kindOfWork).values()]
    .map(ranked)
    .sort(
      (one, other) =>
        Number(one.simulated) - Number(other.simulated) ||
        other.tasks - one.tasks ||
        other.entries.length - one.entries.length,
    );
}
