import type { Comparison } from "@/core/comparison";
import { counted } from "@/core/counted";
import { versionChanges } from "@/core/reward-versions";
import { ownReward } from "@/server/store/score-views";
import { LEAST_FLIPS } from "../statistics/paired-difference";
import { capitalized, type SideNames } from "./describe-difference";
import { bySources, isScoredPair, type TaskPair } from "./pair-tasks";
import type { RunResults, TaskResults } from "./task-results";
import { stoppedEarly } from "@/core/run-record";

/** Something that changes how the figures should be read. */
export type ComparisonNotice = Comparison["notices"][number];

interface Sides {
  a: TaskResults | RunResults;
  b: TaskResults | RunResults;
  shared: readonly TaskPair[];
  names: SideNames;
}

type Finding = string | Omit<ComparisonNotice, "code"> | false | undefined;

const INPUT_IDENTITY = /^[\da-f]{20}-\d/;
const SIDES = ["a", "b"] as const;

const hasImportedIds = ({ tasks: [first] }: TaskResults): boolean => !!first && !INPUT_IDENTITY.test(first.identity);

function noSharedTasks({ a, b, shared, names }: Sides): Finding {
  const rule =
    hasImportedIds(a) || hasImportedIds(b)
      ? "An import with a task key pairs by that key, and any other run by its raw input."
      : "Tasks pair by their raw input.";
  return shared.length === 0 && `${capitalized(names.a)} and ${names.b} share no task. ${rule}`;
}

function someSharedTasks({ a, b, shared, names }: Sides): Finding {
  if (shared.length === 0 || shared.length === Math.max(a.tasks.length, b.tasks.length)) return false;
  const sizes = `${names.a} has ${a.tasks.length.toLocaleString("en")} and ${names.b} has ${b.tasks.length.toLocaleString("en")}`;
  return `Only ${counted(shared.length, "task is", "tasks are")} shared: ${sizes}. The others are left out.`;
}

const hasStopped = (side: TaskResults | RunResults): boolean => "run" in side && stoppedEarly(side.run);

function sequential(sides: Sides): Finding {
  const stopped = SIDES.filter((key) => hasStopped(sides[key])).map((key) => sides.names[key]);
  if (stopped.length > 0)
    return `${capitalized(stopped.join(" and "))} stopped early. The intervals allow for that, but the difference itself tends to be overstated.`;
  return (
    (sides.a.sequential || sides.b.sequential) && "The intervals are wider than usual, to allow for an early stop."
  );
}

function unfinished(sides: Sides): Finding {
  const open = SIDES.flatMap((key) => {
    const side = sides[key];
    if ("run" in side && side.run.status !== "finished") return `${sides.names[key]} is ${side.run.status}`;
    if (hasStopped(side)) return [];
    // An import, a new scoring or a baseline of a cancelled run is itself finished.
    const unrun = sides.shared.filter((pair) => pair[key].scored + pair[key].missing === 0).length;
    return unrun > 0 ? `${sides.names[key]} never ran ${counted(unrun, "shared task")}` : [];
  });
  const caution = "The tasks that end first may not be typical, so the figures can move by more than their interval.";
  return open.length > 0 && `${capitalized(open.join(" and "))}. ${caution}`;
}

function leftOut(sides: Sides): Finding {
  const { shared, names } = sides;
  const counts = SIDES.flatMap((key) => {
    const missing = shared.reduce((sum, pair) => sum + pair[key].missing, 0);
    return missing > 0 ? `${missing.toLocaleString("en")} in ${names[key]}` : [];
  });
  if (counts.length === 0) return false;
  const lost = shared.filter((pair) => SIDES.some((key) => pair[key].scored === 0 && pair[key].missing > 0)).length;
  const effect = lost > 0 ? ` That leaves ${counted(lost, "shared task")} without a pair of scores.` : "";
  return `Unscored and failed trajectories are left out: ${counts.join(" and ")}.${effect}`;
}

function fewPairs({ shared }: Sides): Finding {
  const pairs = shared.filter(isScoredPair).length;
  const isFew = pairs > 0 && pairs < LEAST_FLIPS;
  return isFew && `With ${counted(pairs, "paired task")} no difference can show. It takes at least ${LEAST_FLIPS}.`;
}

function differentRewards({ a, b, shared, names }: Sides): Finding {
  const caution = "The difference may come from the scoring, not the agent.";
  for (const group of bySources(shared)) {
    const [was, is] = [a.sources[group.a], b.sources[group.b]];
    if (!was || !is) continue;
    if (was.reward !== is.reward)
      return `${capitalized(names.a)} is scored by "${was.reward}" and ${names.b} by "${is.reward}". ${caution}`;
    if (was.reward_hash && is.reward_hash && was.reward_hash !== is.reward_hash)
      return `The reward "${is.reward}" has other options, or another judge, in ${names.b}. ${caution}`;
  }
  return false;
}

function differentVersions(sides: Sides): Finding {
  const { a, b, shared, names } = sides;
  const [change] = bySources(shared).flatMap((group) => {
    const [was, is] = [a.sources[group.a], b.sources[group.b]];
    // An import's versions are not known, and two weighted rewards may have other parts.
    if (!was?.reward_hash || !is?.reward_hash || was.reward !== is.reward) return [];
    if (is.reward === "weighted" && was.reward_hash !== is.reward_hash) return [];
    return versionChanges(was.reward_versions ?? {}, is.reward_versions ?? {});
  });
  if (!change) return false;
  const key = change.was < change.is ? "a" : "b";
  const older = sides[key];
  const remedy = "run" in older ? `Re-score ${names[key]}` : "Re-score its run and save the baseline again";
  return {
    message: `${capitalized(names.a)} is scored by version ${change.was} of "${change.name}" and ${names.b} by version ${change.is}, so the same answer can score differently. ${remedy} to compare like with like.`,
    ...("run" in older && ownReward(older.run) && { rescore: { run_id: older.run.id, score: older.score } }),
  };
}

function differentLabels({ shared, names }: Sides): Finding {
  const count = shared.filter(({ a, b }) => a.label !== null && b.label !== null && a.label !== b.label).length;
  const changed = `${counted(count, "shared task has", "shared tasks have")} another label in ${names.b}`;
  return count > 0 && `${changed}, so the same answer can score differently.`;
}

function importedIds({ b, shared }: Sides): Finding {
  const message = "Tasks are paired by their imported ids, which must mean the same tasks in both files.";
  return shared.length > 0 && hasImportedIds(b) && message;
}

function repeatedTasks({ b, shared }: Sides): Finding {
  const repeats = b.sources.length > 1 ? shared.length - new Set(shared.map((pair) => pair.b.identity)).size : 0;
  const caution = "The pooled interval takes them as independent, so read each data source's own.";
  return (
    repeats > 0 && `${counted(repeats, "task repeats", "tasks repeat")} an input of another data source. ${caution}`
  );
}

const isOfScan = (side: TaskResults | RunResults): boolean => "run" in side && side.run.view?.scan !== undefined;

function scan({ a, b }: Sides): Finding {
  const name = [a, b].find(isOfScan)?.score;
  return (
    name && `"${name}" is a scan, so better means more yeses. If it looks for a fault, read the verdict in reverse.`
  );
}

function simulated(sides: Sides): Finding {
  const names = SIDES.filter((key) => sides[key].simulated).map((key) => sides.names[key]);
  const subject = `${capitalized(names.join(" and "))} ${names.length > 1 ? "come" : "comes"}`;
  return names.length > 0 && `${subject} from the simulated practice model, which says nothing about a real one.`;
}

const CHECKS: [code: string, (sides: Sides) => Finding][] = [
  ["no_shared_tasks", noSharedTasks],
  ["some_shared_tasks", someSharedTasks],
  ["unfinished", unfinished],
  ["sequential", sequential],
  ["left_out", leftOut],
  ["few_pairs", fewPairs],
  ["different_rewards", differentRewards],
  ["different_reward_versions", differentVersions],
  ["different_labels", differentLabels],
  ["imported_ids", importedIds],
  ["repeated_tasks", repeatedTasks],
  ["scan", scan],
  ["simulated", simulated],
];

export function comparisonNotices(sides: Sides): ComparisonNotice[] {
  return CHECKS.flatMap(([code, check]) => {
    const finding = check(sides);
    if (!finding) return [];
    return typeof finding === "string" ? { code, message: finding } : { code, ...finding };
  });
}
