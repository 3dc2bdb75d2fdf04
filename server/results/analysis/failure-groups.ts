import { groupedBy, inPages } from "@/core/lists";
import type { RunRecord } from "@/core/run-record";
import { named } from "@/core/scores";
import { anyErrorTitle, lastCallTitle, reasonKind, signTitle, type StoredSigns } from "@/core/signs";
import { addSigns } from "@/server/store/add-signs";
import { readScores } from "@/server/store/scores";
import type { Store } from "@/server/store/store";
import { giveWay } from "@/server/system/give-way";
import { loadRunTable } from "./load-run-table";
import { codedGroups, only, type Ordinals, ordinalsWhere } from "./ordinals";
import { isFinished, parsedColumn, type RunTable, setText, STATUS, textAt } from "./run-table";

const READ_AT_ONCE = 200;
const MOST_GROUPS = 30;
/** An error that is rarer than this is counted with its tool's others. */
const LEAST_ALIKE = 3;
const NO_TOOL = "No tool was called";
const UNEXPLAINED = "Incorrect, with no reason given";
const REST = "Other, rarer reasons";

const STOPS: Record<string, string> = {
  filtered: "The provider filtered the reply",
  max_turns: "Reached the limit on turns (max_turns)",
  max_steps: "Reached the limit on steps (max_steps)",
  response_budget: "Reached the limit on response tokens",
  context_length: "Reached the limit of the context",
  timeout: "Reached the time limit",
  stopped: "Was stopped early",
};

export interface FailureGroup {
  title: string;
  ordinals: number[];
  /** Correct trajectories that fit it too. Null where only a failure can. */
  correctAlike: number | null;
}

export function scoredOrdinals(table: RunTable, source?: number): Uint32Array {
  const { status, counts } = table;
  return ordinalsWhere(
    table,
    (at) => status[at] === STATUS.scored && (source === undefined || counts.source[at] === source),
  );
}

/** Gives a run's table the signs that it was stored without, unless more than `most` trajectories lack them. */
export async function fillSigns(store: Store, run: RunRecord, most = Infinity): Promise<void> {
  // Its views by a further score share the column of signs.
  const { table } = await loadRunTable(store, { ...run, view: undefined });
  const lacking = ordinalsWhere(table, (at) => isFinished(table, at) && table.texts.signs.codes[at] === 0);
  if (lacking.length > most) return;
  for (const batch of inPages(lacking, READ_AT_ONCE)) {
    for (const { ordinal, signs, reason } of await addSigns(store, run, batch)) {
      setText(table.texts.signs, ordinal, signs);
      setText(table.texts.reason, ordinal, reason);
    }
    await giveWay();
  }
}

/** A further score's reasons are not in the table until they are asked for. */
async function fillReasons(store: Store, runId: string, score: string, table: RunTable): Promise<void> {
  const { counts, texts } = table;
  const lacking = only(scoredOrdinals(table), (at) => !counts.correct[at] && texts.reason.codes[at] === 0);
  for (const batch of inPages(lacking, READ_AT_ONCE)) {
    for (const [ordinal, scores] of await readScores(store, runId, batch, score)) {
      const reward = named(scores, score);
      setText(texts.reason, ordinal, reward ? reasonKind(reward) : "");
    }
    await giveWay();
  }
}

interface Happened {
  lastTool: string | null;
  errors: { title: string; ofTool: string }[];
  repeats: string[];
}

function readSigns(text: string | null): Happened {
  const [lastTool, ...signs] = JSON.parse(text ?? "[null]") as StoredSigns;
  const errors = signs.filter(([kind]) => kind === "tool_error");
  return {
    lastTool,
    errors: errors.map((sign) => ({ title: signTitle(sign), ofTool: anyErrorTitle(sign[1]) })),
    repeats: signs.filter(([kind]) => kind === "repeated_call").map(signTitle),
  };
}

/** A reader of the titles of a trajectory's signs, as the `sign` filter takes them. */
export function signsAt(table: RunTable): (ordinal: number) => string[] {
  return parsedColumn(table.texts.signs, (text) => {
    const { lastTool, errors, repeats } = readSigns(text);
    return [...new Set(errors.map(({ ofTool }) => ofTool)), ...repeats, ...(lastTool === null ? [NO_TOOL] : [])];
  });
}

function countEach(ordinals: Ordinals, titleOf: (ordinal: number) => string): Map<string, number> {
  const counts = new Map<string, number>();
  for (let at = 0; at < ordinals.length; at++) {
    const title = titleOf(ordinals[at] ?? 0);
    counts.set(title, (counts.get(title) ?? 0) + 1);
  }
  return counts;
}

/**
 * Each incorrect trajectory goes under the first of these that it has: how it was stopped, a tool's error, a repeated
 * call, the reward's reason, the last tool that it called.
 */
export async function failureGroups(
  store: Store,
  run: RunRecord,
  table: RunTable,
  source?: number,
): Promise<FailureGroup[]> {
  await fillSigns(store, run);
  if (run.view) await fillReasons(store, run.id, run.view.score, table);
  const { counts, texts } = table;
  await giveWay();
  const scored = scoredOrdinals(table, source);
  await giveWay();
  const [correct, incorrect] = [
    only(scored, (at) => counts.correct[at] !== 0),
    only(scored, (at) => !counts.correct[at]),
  ];
  await giveWay();
  const troublesIn = (text: string | null): string[] => {
    const { errors, repeats } = readSigns(text);
    return [...errors.flatMap(({ title, ofTool }) => [title, ofTool]), ...repeats];
  };
  const countTroubles = (ordinals: Ordinals): Map<string, number> =>
    new Map(codedGroups(texts.signs, ordinals, troublesIn).map(({ key, count }) => [key, count]));
  const [inFailures, inPasses] = [countTroubles(incorrect), countTroubles(correct)];
  const failures = (title: string): number => inFailures.get(title) ?? 0;
  // What most correct trajectories do as often is how this agent works, and would only hide the reasons.
  const isTelling = (title: string): boolean => {
    const share = (inPasses.get(title) ?? 0) / Math.max(1, correct.length);
    return share <= 0.5 || failures(title) / incorrect.length > share;
  };
  const commonest = (titles: string[]): string | undefined =>
    titles.filter(isTelling).sort((a, b) => failures(b) - failures(a))[0];
  const troubleAt = parsedColumn(texts.signs, (text) => {
    const { errors, repeats } = readSigns(text);
    const exact = errors.map(({ title }) => title).filter((title) => failures(title) >= LEAST_ALIKE);
    return commonest(exact) ?? commonest(errors.map(({ ofTool }) => ofTool)) ?? commonest(repeats) ?? "";
  });
  const usesTools = scored.some((at) => counts.tool_calls[at]);
  const endingAt = parsedColumn(texts.signs, (text) => {
    const { lastTool } = readSigns(text);
    return lastTool !== null ? lastCallTitle(lastTool) : usesTools ? NO_TOOL : UNEXPLAINED;
  });
  const stopAt = parsedColumn(texts.stop_reason, (text) => STOPS[text ?? ""] ?? "");
  const happenedAt = (at: number): string => stopAt(at) || troubleAt(at);

  await giveWay();
  const alike = countEach(correct, (at) => happenedAt(at) || endingAt(at));
  await giveWay();
  const groups = [...groupedBy(incorrect, (at) => happenedAt(at) || textAt(texts.reason, at) || endingAt(at))]
    .map(([title, ordinals]): FailureGroup => {
      const isVerdict = title === UNEXPLAINED || title === textAt(texts.reason, ordinals[0] ?? 0);
      return { title, ordinals, correctAlike: isVerdict ? null : (alike.get(title) ?? 0) };
    })
    .sort((a, b) => b.ordinals.length - a.ordinals.length);
  if (groups.length <= MOST_GROUPS) return groups;
  const rest = groups.splice(MOST_GROUPS - 1).flatMap(({ ordinals }) => ordinals);
  return [...groups, { title: REST, ordinals: rest.sort((a, b) => a - b), correctAlike: null }];
}
