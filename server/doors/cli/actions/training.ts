import { once } from "node:events";
import { createInterface } from "node:readline";
import { readJsonConfig } from "@/core/config-text";
import { throwAt } from "@/core/errors";
import { parseInput } from "@/core/parse-input";
import type { Estimate } from "@/core/summary";
import { groupsRequestSchema, launchRequestSchema, type StepGroups, stepSchema } from "@/core/training";
import { streamGroups } from "@/server/results/training/stream-groups";
import { stepGroups, trainingCurve } from "@/server/results/training/training-curve";
import { readConfigFile } from "@/server/runs/config/read-config-file";
import { cancelRun } from "@/server/runs/control/control-run";
import * as control from "@/server/runs/control/control-training";
import { launchRun } from "@/server/runs/control/launch-run";
import type { Batch } from "@/server/store/batches";
import { getTrainingRun } from "@/server/store/training-runs";
import { localOrigin } from "@/server/system/permissions";
import { untilInterrupted } from "@/server/system/until-interrupted";
import type { Services } from "../../host/services";
import { type JsonOption, printJson, printResult, printTable } from "../output";
import { withServices } from "../with-services";

interface OpenFlags {
  set?: string[];
}

interface ViewFlags extends JsonOption {
  score?: string;
}

/** With this many requests unanswered, no further line is read. */
const MOST_IN_FLIGHT = 16;

async function printGroups(services: Services, batch: Batch, signal: AbortSignal): Promise<void> {
  const lines = streamGroups(services, batch, 0, signal);
  for await (const text of lines) if (!process.stdout.write(text)) await once(process.stdout, "drain", { signal });
}

async function answerLines(services: Services, runId: string, stop: AbortController): Promise<void> {
  const { signal } = stop;
  const inFlight = new Set<Promise<unknown>>();
  let number = 0;
  try {
    for await (const line of createInterface({ input: process.stdin, signal })) {
      const name = `standard input, line ${++number}`;
      if (line.trim() === "") continue;
      const request = parseInput(groupsRequestSchema, readJsonConfig(line, { name }), name);
      const batch = await control.requestGroups(services, runId, request).catch(throwAt(name));
      const printing: Promise<unknown> = printGroups(services, batch, signal)
        .catch((error: unknown) => stop.abort(error))
        .finally(() => inFlight.delete(printing));
      if (inFlight.add(printing).size >= MOST_IN_FLIGHT) await Promise.race(inFlight);
    }
  } finally {
    await Promise.all(inFlight);
    process.stdin.destroy();
  }
  signal.throwIfAborted();
}

/** An open run with no server. It lasts as long as standard input does. */
export function open(file: string, { set = [] }: OpenFlags): Promise<void> {
  const { open: _open, ...config } = readConfigFile(file, [...set, "open=true"], launchRequestSchema);
  const origin = localOrigin(file);
  return withServices(async (opened) => {
    const services = { ...opened, caller: { ...opened.caller, origin } };
    await services.supervisor.start({ role: "cli", works: true });
    const { run_id } = await launchRun(services, origin, config, "training");
    console.error(`Run ${run_id} is open.`);
    const stop = new AbortController();
    void untilInterrupted().then(() => stop.abort(new Error(`Interrupted. The run ${run_id} is cancelled.`)));
    try {
      await answerLines(services, run_id, stop);
    } finally {
      if (stop.signal.aborted) await cancelRun(services, run_id);
      await control.closeRun(services, run_id);
    }
    const { status, message } = await getTrainingRun(services.store, run_id);
    if (status !== "finished") throw new Error(`The run ${run_id} is ${status}. ${message ?? ""}`);
  });
}

const figure = (value: number | null): string => (value === null ? "-" : String(Number(value.toPrecision(4))));
const interval = (ci95: Estimate["ci95"]): string => ci95?.map(figure).join(" to ") ?? "-";

export async function steps(runId: string, { score, json }: ViewFlags): Promise<void> {
  const curve = await withServices(({ store }) => trainingCurve(store, runId, score));
  if (json) return printJson(curve);
  printTable(
    ["step", "model", "groups", score ?? "reward", "95% interval", "no signal", "tokens", "left out", "unfinished"],
    curve.steps.map((step) => [
      ...[String(step.step), step.models.join(", "), String(step.groups), figure(step.mean), interval(step.ci95)],
      ...[figure(step.no_signal), figure(step.output_tokens), String(step.left_out), String(step.unfinished)],
    ]),
  );
  if (curve.evaluations.length === 0) return;
  console.log();
  printTable(
    ["step", "held out", "run", "status", score ?? "reward", "95% interval"],
    curve.evaluations.map(({ step, dataset, run_id, status, mean, ci95 }) => [
      ...[String(step), dataset, run_id, status],
      ...[figure(mean), interval(ci95)],
    ]),
  );
}

export async function groups(runId: string, step: number, { score, json }: ViewFlags): Promise<void> {
  const items: StepGroups["items"] = [];
  await withServices(async ({ store }) => {
    for (let cursor: number | null = 0; cursor !== null;) {
      const page: StepGroups = await stepGroups(store, runId, { step, score, cursor });
      items.push(...page.items);
      cursor = page.next_cursor;
    }
  });
  if (json) return printJson(items);
  printTable(
    ["row", "first trajectory", score ?? "rewards", "dropped", "task"],
    items.map(({ row, trajectories, dropped, input }) => [
      ...[String(row), trajectories[0]?.id ?? ""],
      trajectories.map(({ score: value, status }) => (value === null ? status : figure(value))).join(" "),
      ...[dropped ?? "", input.slice(0, 60)],
    ]),
  );
}

const CHANGES = { hold: control.holdRun, release: control.releaseRun, close: control.closeRun };

export function changeIntake(name: keyof typeof CHANGES, runId: string, { json }: JsonOption): Promise<void> {
  return withServices(async (services) => {
    await CHANGES[name](services, runId);
    const { intake, status } = await getTrainingRun(services.store, runId);
    printResult(
      json,
      { run_id: runId, status, open: Boolean(intake), held: intake === "held" },
      `The run ${runId} is ${intake ?? "closed"}.`,
    );
  });
}

export async function cancel(runId: string, step: number, { json }: JsonOption): Promise<void> {
  const cancelled = await withServices((services) => control.cancelStep(services, runId, step));
  printResult(json, { run_id: runId, step, cancelled }, `Cancelled ${cancelled} of step ${step}'s trajectories.`);
}

export async function link(runId: string, evaluation: string, step: number, { json }: JsonOption): Promise<void> {
  const linked = { run_id: evaluation, step: parseInput(stepSchema, step, "step") };
  await withServices((services) => control.linkEvaluation(services, runId, linked));
  printResult(json, linked, `The run ${evaluation} is on the curve, at step ${step}.`);
}

export async function unlink(runId: string, evaluation: string, { json }: JsonOption): Promise<void> {
  await withServices((services) => control.unlinkEvaluation(services, runId, evaluation));
  printResult(json, { run_id: evaluation }, `The run ${evaluation} is not on the curve.`);
}
