import { readConfig } from "@/core/config-text";
import { asText } from "@/core/json";
import { parseInput } from "@/core/parse-input";
import {
  itemQuerySchema,
  newQueueSchema,
  type Opinion,
  preferenceSentence,
  type Queue,
  type QueueEdit,
  queueEditSchema,
  type QueueItem,
  queueListQuerySchema,
  type QueueResults,
  queueVerdictSchema,
  resultsQuerySchema,
  reviewerLabel,
} from "@/core/queues";
import type { Interval } from "@/core/summary";
import { transcriptOf } from "@/core/transcript";
import { createQueue, editQueue } from "@/server/results/queues/edit-queues";
import { queueResults } from "@/server/results/queues/queue-results";
import { getQueue, listQueues } from "@/server/results/queues/queue-state";
import { giveVerdict, readItem } from "@/server/results/queues/review-items";
import { removeQueue } from "@/server/store/queues";
import { type JsonOption, printable, printJson, printTable } from "../output";
import { withServices } from "../with-services";

type SetFlags = JsonOption & Pick<QueueEdit, "name" | "rubric" | "closed"> & { reviewer?: string[] };

interface AddFlags extends Omit<SetFlags, "name" | "closed"> {
  sample?: number;
  filter?: string;
  against?: string;
  each?: number;
  hideReward?: boolean;
  hideVerdicts?: boolean;
  seed?: number;
}

/** The rest are named as the fields of the request are. */
export interface ReviewerFlags extends JsonOption {
  as?: string;
}

const say = (...lines: (string | false | null)[]): void => console.log(printable(lines.filter(Boolean).join("\n")));
const withInterval = (value: number | null, interval: Interval | null): string =>
  value === null || interval === null
    ? "-"
    : `${value.toFixed(2)} (95% interval ${interval.map((end) => end.toFixed(2)).join(" to ")})`;
const opinionsText = (opinions: readonly Opinion[]): string =>
  opinions.map(({ reviewer, verdict }) => `${reviewerLabel(reviewer)}: ${verdict ?? "-"}`).join(", ");

function printQueues(queues: readonly Queue[]): void {
  printTable(
    ["QUEUE", "NAME", "KIND", "ITEMS", "DONE"],
    queues.map(({ id, name, kind, closed, items, shares }) => [
      ...[id, name, closed ? `${kind}, closed` : kind, String(items)],
      shares.map(({ reviewer, done, of }) => `${reviewer} ${done}/${of}`.trim()).join(", "),
    ]),
  );
}

const printQueue = (queue: Queue, json?: boolean): void => (json ? printJson(queue) : printQueues([queue]));

export async function add(run_id: string, name: string, flags: AddFlags): Promise<void> {
  const { json, filter, reviewer, each, hideReward, hideVerdicts, ...rest } = flags;
  const request = parseInput(newQueueSchema, {
    ...{ run_id, name, ...rest, reviewers: reviewer, reviews_each: each },
    ...{ hide_reward: hideReward, hide_verdicts: hideVerdicts },
    filter: filter === undefined ? undefined : readConfig(filter, { name: "--filter" }),
  });
  printQueue(await withServices((services) => createQueue(services, request)), json);
}

export async function list({ json, as, ...rest }: ReviewerFlags): Promise<void> {
  const query = parseInput(queueListQuerySchema, { ...rest, reviewer: as });
  const found = await withServices((services) => listQueues(services, query));
  if (json) return printJson(found);
  if (found.total === 0) return say("There are no such queues.");
  printQueues(found.items);
  if (found.items.length < found.total) console.error(`${found.items.length} of ${found.total} are shown.`);
}

function printItem({ number, label, sides, others, verdict }: QueueItem, { rubric }: Queue): void {
  say(`Item ${number}`, rubric && `Rubric: ${rubric}`, label !== null && `Label: ${asText(label)}`);
  sides.forEach(({ events, answer, reward }, at) => {
    const steps = transcriptOf(events).map(({ role, text }) => `[${role}] ${text}`);
    say(sides.length > 1 && `\n== ${at === 0 ? "left" : "right"} ==`, ...steps, `Answer: ${answer}`);
    if (reward) say(`Reward: ${reward.score ?? "none"} ${reward.reason}`);
  });
  if (others?.length) say(`Others: ${opinionsText(others)}`);
  if (verdict) say(`Yours: ${verdict}`);
}

export function next(id: string, { json, as, ...rest }: ReviewerFlags): Promise<void> {
  const query = parseInput(itemQuerySchema, { ...rest, reviewer: as });
  return withServices(async (services) => {
    const [{ item }, queue] = [await readItem(services, id, query), await getQueue(services, id, as)];
    if (json) printJson({ item });
    else if (item) printItem(item, queue);
    else
      say(
        queue.mine ? "Nothing is left for you." : `Its reviewers are ${queue.reviewers.map(reviewerLabel).join(", ")}.`,
      );
  });
}

export async function give(
  id: string,
  number: number,
  verdict: string,
  { json, as, ...rest }: ReviewerFlags,
): Promise<void> {
  const given = parseInput(queueVerdictSchema, { ...rest, number, verdict, reviewer: as });
  printQueue(await withServices((services) => giveVerdict(services, id, given)), json);
}

function printResults({ agreement, preference, differing, differing_total }: QueueResults): void {
  if (preference) {
    const { a, b, for_a, for_b, tied, left_out, share_b, ci95 } = preference;
    say(
      preferenceSentence(preference),
      `Tasks for A (${a.name}): ${for_a}. For B (${b.name}): ${for_b}. Tied: ${tied}. Left out, unanswered: ${left_out}.`,
      `Share for B: ${withInterval(share_b, ci95)}`,
      (a.simulated || b.simulated) && "These answers come from the simulated practice model.",
    );
  }
  say(`Agreement (Krippendorff's alpha): ${withInterval(agreement.alpha, agreement.ci95)}`);
  say(`Reviewers differ on ${differing_total} of the ${agreement.items} with two verdicts or more.`);
  const rows = differing.map(({ number, ids, opinions }) => [String(number), ids.join(" "), opinionsText(opinions)]);
  if (rows.length > 0) printTable(["ITEM", "TRAJECTORY", "VERDICTS"], rows);
}

export async function results(id: string, { json, as, ...rest }: ReviewerFlags): Promise<void> {
  const query = parseInput(resultsQuerySchema, { ...rest, reviewer: as });
  const found = await withServices((services) => queueResults(services, id, query));
  if (json) printJson(found);
  else if (found.results) printResults(found.results);
  else say("The results are hidden until your share is done, or the queue is closed.");
}

export function set(id: string, { json, reviewer, ...rest }: SetFlags): Promise<void> {
  return withServices(async (services) => {
    const { revision } = await getQueue(services, id);
    const edit = parseInput(queueEditSchema, { ...rest, reviewers: reviewer, revision });
    printQueue(await editQueue(services, id, edit), json);
  });
}

export async function remove(id: string, { json }: JsonOption): Promise<void> {
  await withServices((services) => removeQueue(services, id));
  if (json) printJson({ id, deleted: true });
  else say("Deleted.");
}
