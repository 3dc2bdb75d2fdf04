import { z } from "zod";
import { InputError } from "@/core/errors";
import { isLive, type TrajectoryStatus } from "@/core/outcomes";
import { strictObject } from "@/core/parse-input";
import { runConfigSchema } from "@/core/run-config";
import { tally } from "@/core/tally";
import { type FrozenRun, priceSourceOf, type TrajectoryRecord } from "@/core/run-record";
import type { TrajectoryEvent } from "@/core/events";
import { stableJson } from "@/core/json";
import { costOf } from "@/core/price";
import { findPrice, type PriceRow, readPrices } from "@/server/models/connections/prices";
import { getRun } from "@/server/store/runs";
import type { Store } from "@/server/store/store";
import { readTrajectories } from "@/server/store/trajectory-records";
import { addProjections, type Forecast, projectTrial, type TrialSample } from "./project-trial";

const MOST_SAMPLES = 200;
const LONGEST_NOTE = 300;
const STOPPED = "The trial was stopped, so it gives no forecast.";

export interface TrialView {
  run_id: string;
  label: string;
  simulated: boolean;
  /** Why it paused, or that it was stopped. */
  message: string | null;
  warnings: string[];
  price_source: string | null;
  rows: { id: string; status: TrajectoryStatus; correct: boolean | null; score: number | null; note: string }[];
}

export interface RunForecast extends Forecast {
  running: boolean;
  trials: TrialView[];
}

export const forecastRequestSchema = strictObject({
  /** One trial for each run of the launch. */
  run_ids: z.array(z.string()).min(1).max(100),
  /** How many trajectories each data source will have in one run. */
  trajectories: z.array(z.number().int().nonnegative()).min(1).max(1000),
  concurrency: runConfigSchema.shape.concurrency,
});
export type ForecastRequest = z.output<typeof forecastRequestSchema>;

/** The launch will be at today's prices, so a call whose price has been changed since the trial is priced again. */
function repriced(event: TrajectoryEvent, { models = [], prices = [] }: FrozenRun, today: PriceRow[]): TrajectoryEvent {
  if (event.type !== "model_call" || event.simulated) return event;
  const { connection, own_price } = models.find(({ label }) => label === event.model) ?? models[0] ?? {};
  const price = findPrice(today, event.model, connection);
  if (own_price || stableJson(price ?? null) === stableJson(findPrice(prices, event.model, connection) ?? null))
    return event;
  const usage = { inputTokens: event.input_tokens, outputTokens: event.output_tokens };
  return { ...event, cost: price ? costOf(price, usage) : null };
}

/** A trajectory that broke down, or has not ended, says nothing of what a whole one uses. */
function samplesOf(records: readonly TrajectoryRecord[], frozen: FrozenRun, today: PriceRow[]): TrialSample[] {
  return records
    .filter(({ status }) => status === "scored" || status === "unscored")
    .map(({ source, durationMs, events }) => {
      const { agent, side } = tally(events.map((event) => repriced(event, frozen, today)));
      // An agent that is a service calls its model unseen.
      if (agent.calls === 0) return { source, durationMs, tokens: null, cost: null };
      const tokens = agent.inputTokens + agent.outputTokens + side.inputTokens + side.outputTokens;
      return {
        source,
        durationMs,
        tokens,
        cost: agent.cost === null || side.cost === null ? null : agent.cost + side.cost,
      };
    });
}

async function readTrial(
  store: Store,
  runId: string,
): Promise<{ view: TrialView; running: boolean; samples: TrialSample[] }> {
  const { kind, status, message, total, frozen } = await getRun(store, runId);
  if (kind !== "trial") throw new InputError(`run_ids: ${runId} is not a trial. Start one with runs.trial.`);
  const records = await readTrajectories(store, runId, [...Array(Math.min(total, MOST_SAMPLES)).keys()]);
  const agents = new Set(frozen.sources.map((source) => source.agent_label));
  const rows = records.map(({ id, status, reward, cause }) => ({
    id,
    status,
    correct: reward?.correct ?? null,
    score: reward?.score ?? null,
    note: (cause ?? reward?.reason ?? "").slice(0, LONGEST_NOTE),
  }));
  const label = `${[...agents].join(", ")} on ${frozen.model_label}`;
  return {
    view: {
      run_id: runId,
      label,
      simulated: frozen.simulated,
      message: status === "cancelled" ? STOPPED : message,
      warnings: frozen.warnings,
      price_source: priceSourceOf(frozen),
      rows,
    },
    running: isLive({ status }),
    // The rows that ended before a trial was stopped are its quickest, and would make the forecast too low.
    samples: status === "cancelled" ? [] : samplesOf(records, frozen, await readPrices(store)),
  };
}

/** What the whole launch will use, going by its trials. The runs of a sweep are taken to follow one another. */
export async function forecastRun(store: Store, request: ForecastRequest): Promise<RunForecast> {
  const trials = await Promise.all(request.run_ids.map((id) => readTrial(store, id)));
  const forecasts = trials.map(({ samples }) => projectTrial(samples, request.trajectories, request.concurrency));
  return {
    running: trials.some(({ running }) => running),
    trials: trials.map(({ view }) => view),
    tokens: addProjections(forecasts.map(({ tokens }) => tokens)),
    cost: addProjections(forecasts.map(({ cost }) => cost)),
    duration_ms: addProjections(forecasts.map(({ duration_ms }) => duration_ms)),
  };
}
