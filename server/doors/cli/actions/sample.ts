import { parseInput } from "@/core/parse-input";
import type { Verdict } from "@/core/review";
import {
  type Draw,
  drawSchema,
  RATE_NAMES,
  type ReviewSample,
  sampleNotes,
  type SampleQuery,
  sampleQuerySchema,
} from "@/core/review-sample";
import type { Interval } from "@/core/summary";
import { drawSample, findReviewSample, getReviewSample } from "@/server/results/analysis/review-sample";
import { reviewChangeSchema, reviewTrajectory } from "@/server/results/analysis/run-reviews";
import { type JsonOption, printable, printJson, printResult, printTable } from "../output";
import { withServices } from "../with-services";

type SampleFlags = JsonOption & Partial<Draw> & SampleQuery;

interface VerdictFlags extends JsonOption {
  tag?: string[];
  reviewer?: string;
}

const percent = (share: number | null): string => (share === null ? "-" : `${(share * 100).toFixed(1)}%`);
const intervalText = (interval: Interval | null): string => interval?.map(percent).join(" to ") ?? "";

function printSample(found: ReviewSample): void {
  const { ids, tasks, verdicts, next, corrected, score_mean } = found;
  console.log(`A sample of ${ids.length} of ${tasks} tasks. Verdicts that count: ${verdicts}.\n`);
  printTable(
    ["figure", "value", "95% interval", "count"],
    [
      ["Mean as scored", percent(score_mean)],
      ["Corrected mean", percent(corrected?.mean ?? null), intervalText(corrected?.ci95 ?? null)],
      ...RATE_NAMES.map(([key, name]) => {
        const { rate, ci95, count, of } = found[key];
        return [name, percent(rate), intervalText(ci95), `${count} of ${of}`];
      }),
    ],
  );
  for (const note of sampleNotes(found)) console.log(printable(note));
  if (next) console.log(`Next to review: ${next}`);
}

export async function sample(runId: string, flags: SampleFlags): Promise<void> {
  const { size, seed, afresh, score, source, truth, json } = flags;
  const query = parseInput(sampleQuerySchema, { score, source, truth });
  const found = await withServices(async ({ store }) => {
    const known = await findReviewSample(store, runId, query);
    if (known && (size ?? seed ?? afresh) === undefined) return known;
    await drawSample(store, runId, parseInput(drawSchema, { size: size ?? known?.size, seed, afresh }));
    return getReviewSample(store, runId, query);
  });
  if (json) printJson(found);
  else printSample(found);
}

export async function verdict(id: string, given: Verdict, { tag, reviewer, json }: VerdictFlags): Promise<void> {
  // Against a base of no tags, these are added to those that are there.
  const change = parseInput(reviewChangeSchema, { id, reviewer, verdict: given, tags: tag, base: { tags: [] } });
  const review = await withServices(({ store, caller }) => reviewTrajectory(store, caller, change));
  printResult(json, review, `Saved: ${given}.`);
}
