import { randomInt } from "node:crypto";
import { hasRole } from "@/core/caller";
import { ConflictError, InputError } from "@/core/errors";
import { groupedBy } from "@/core/lists";
import { MOST_QUEUED, type NewQueue, type Queue, type QueueEdit } from "@/core/queues";
import { DEFAULT_SAMPLE } from "@/core/review-sample";
import { isOpenKind, type RunRecord } from "@/core/run-record";
import { suggestion } from "@/core/suggest";
import { AccountReader } from "@/server/store/accounts";
import type { Asked } from "@/server/store/audit";
import { storable } from "@/server/store/database";
import { insertQueue, type QueuePlan, readQueue, saveSettings } from "@/server/store/queues";
import { sampledOrdinals } from "@/server/store/review-samples";
import { viewRun } from "@/server/store/score-views";
import type { Store } from "@/server/store/store";
import { inSeededOrder } from "@/server/system/seeded-order";
import { drawSample } from "../analysis/review-sample";
import { ordinalsWhere } from "../analysis/ordinals";
import type { RunTable } from "../analysis/run-table";
import { selectTrajectories } from "../analysis/select-trajectories";
import { pairRuns } from "../compare/paired-runs";
import { getQueue, isAnswered } from "./queue-state";

type Work = Pick<QueuePlan, "kind" | "items" | "left_out">;

/** The users who may review. Null without accounts, where any name will do. */
export async function possibleReviewers(store: Store): Promise<string[] | null> {
  const users = await new AccountReader(store).users();
  return users.length === 0 ? null : users.filter(({ role }) => hasRole(role, "reviewer")).map(({ name }) => name);
}

async function checkedReviewers(store: Store, names: string[], kept: string[] = []): Promise<string[]> {
  const users = await possibleReviewers(store);
  const checked = names.map((given) => {
    if (users === null || kept.includes(given)) return storable(given);
    const name = given.toLowerCase().normalize();
    if (users.includes(name)) return name;
    const fault = name === "" ? "choose at least one." : `no user named "${given}" may review.`;
    throw new InputError(`reviewers: ${fault} ${suggestion(name, users)}`.trim());
  });
  return [...new Set(checked)];
}

async function sampled(store: Store, { run_id, seed, sample: size = DEFAULT_SAMPLE }: NewQueue): Promise<Work> {
  await drawSample(store, run_id, { size, seed });
  const ordinals = (await sampledOrdinals(store, run_id)).slice(0, size);
  return { kind: "sample", items: ordinals.map((at) => [at]), left_out: 0 };
}

async function filtered(store: Store, { run_id, score, filter }: NewQueue, seed: number): Promise<Work> {
  const run = await viewRun(store, run_id, score);
  const sort = filter?.sample ? { by: "sample" as const, descending: false } : undefined;
  const { table, ordinals } = await selectTrajectories(store, run, filter, sort);
  const answered = Array.from(ordinals).filter((at) => isAnswered(table, at));
  if (answered.length === 0) throw new InputError("filter: no answered trajectory passes it.");
  if (answered.length > MOST_QUEUED)
    throw new InputError(
      `filter: ${answered.length} trajectories pass it, and a queue holds ${MOST_QUEUED}. Narrow it.`,
    );
  const inOrder = sort ? answered : inSeededOrder(answered, `items ${seed}`, String);
  return { kind: "filter", items: inOrder.map((at) => [at]), left_out: 0 };
}

function answeredByTask({ kind, status, name }: RunRecord, table: RunTable): Map<number, number[]> {
  // The tasks that end first are no random part of a run.
  if (!isOpenKind(kind) && status !== "finished" && status !== "cancelled")
    throw new ConflictError(`"${name}" is ${status}. Let it finish, or cancel it, first.`);
  const answered = Array.from(ordinalsWhere(table, (at) => isAnswered(table, at)));
  return groupedBy(answered, (at) => table.counts.task_index[at] ?? 0);
}

/** One try from each run for a task, chosen without a look at any score. */
async function paired(store: Store, request: NewQueue, against: string, seed: number): Promise<Work> {
  if (against === request.run_id) throw new InputError("against: choose a second run.");
  const { a, b, shared } = await pairRuns(store, request.run_id, against);
  const [ofA, ofB] = [answeredByTask(a.run, a.view.table), answeredByTask(b.run, b.view.table)];
  const both = shared.filter((pair) => ofA.has(pair.a.taskIndex) && ofB.has(pair.b.taskIndex));
  if (both.length === 0) throw new InputError("The two runs have answered no task in common.");
  const oneOf = (side: string, tries: number[] = []): number[] =>
    inSeededOrder(tries, `tries ${side} ${seed}`, String).slice(0, 1);
  const items = inSeededOrder(both, `tasks ${seed}`, (pair) => String(pair.a.taskIndex))
    .slice(0, request.sample ?? DEFAULT_SAMPLE)
    .map((pair) => [...oneOf("a", ofA.get(pair.a.taskIndex)), ...oneOf("b", ofB.get(pair.b.taskIndex))]);
  return { kind: "pair", items, left_out: shared.length - both.length };
}

export async function createQueue(asked: Asked, request: NewQueue): Promise<Queue> {
  const { store, caller } = asked;
  const { run_id, against, filter, name, rubric, reviews_each, seed = randomInt(2 ** 31) } = request;
  const isPair = against !== undefined;
  if (filter && (isPair || request.sample !== undefined))
    throw new InputError("filter: a sample, and two runs side by side, are drawn at random and take none.");
  const reviewers = await checkedReviewers(store, request.reviewers ?? [caller.name]);
  if (reviews_each !== undefined && reviews_each > reviewers.length)
    throw new InputError(`reviews_each: must be at most ${reviewers.length}, the number of reviewers.`);
  const work = isPair
    ? await paired(store, request, against, seed)
    : await (filter ? filtered(store, request, seed) : sampled(store, request));
  const hidden = { hide_reward: isPair || request.hide_reward, hide_verdicts: isPair || request.hide_verdicts };
  const id = await insertQueue(store, {
    runIds: isPair ? [run_id, against] : [run_id],
    settings: { name, rubric, reviewers, closed: false },
    plan: { ...work, ...hidden, reviews_each, seed },
  });
  return getQueue(asked, id);
}

export async function editQueue(asked: Asked, id: string, edit: QueueEdit): Promise<Queue> {
  const { settings } = await readQueue(asked.store, id);
  const { name = settings.name, rubric = settings.rubric, closed = settings.closed } = edit;
  const reviewers = await checkedReviewers(asked.store, edit.reviewers ?? settings.reviewers, settings.reviewers);
  await saveSettings(asked.store, id, edit.revision, { name, rubric, reviewers, closed });
  return getQueue(asked, id);
}
