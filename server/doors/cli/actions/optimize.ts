import { stringify } from "yaml";
import { InputError, throwAt } from "@/core/errors";
import {
  costFront,
  type Optimization,
  type OptimizationPlan,
  optimizeConfigSchema,
  optimizeOptionsSchema,
} from "@/core/optimization";
import { parseInput, strictObject } from "@/core/parse-input";
import { agentResults } from "@/server/optimize/agent-results";
import { deleteOptimization, listOptimizations, readOptimization, saveWinner } from "@/server/optimize/optimizations";
import { planOptimization, startOptimization, withFrozenConfig } from "@/server/optimize/start-optimization";
import { applyOverride } from "@/server/runs/config/apply-override";
import { readConfigFile } from "@/server/runs/config/read-config-file";
import { resumeJob, showJob } from "@/server/runs/control/control-job";
import { localOrigin } from "@/server/system/permissions";
import type { Services } from "../../host/services";
import { type JsonOption, printable, printJson, printResult, printTable, printWarnings } from "../output";
import { withServices } from "../with-services";
import { type BudgetFlags, budgetIn, followJob, type ResumeFlags, spendText } from "./jobs";

interface OptimizeFlags extends JsonOption {
  run?: string;
  node?: string;
  set?: string[];
  forecast?: boolean;
}

const figure = (value: number | null, digits = 3): string => value?.toFixed(digits) ?? "";

function printOptimization(found: Optimization, { json }: JsonOption): void {
  if (json) return printJson(found);
  const { optimization_id: id, candidates, sentence, agent, winner, saved, baseline_run, best_run } = found;
  const shown =
    found.goal === "cheaper" ? costFront(candidates).front : candidates.filter(({ status }) => status === "led");
  console.log(
    `${candidates.length} candidates, from ${found.search_trajectories} trajectories on ${found.search_tasks} tasks.\n`,
  );
  printTable(
    [
      found.goal === "cheaper" ? "on the front" : "leader",
      "change",
      "search score (optimistic)",
      "tasks",
      "tokens",
      "dollars",
    ],
    shown.map((each) => [
      `#${each.id}`,
      each.kind,
      figure(each.search_score),
      String(each.tasks),
      figure(each.tokens, 0),
      figure(each.cost, 6),
    ]),
  );
  console.log(`\n${sentence ?? `It is ${found.status}.`}${found.simulated ? " The model is simulated." : ""}`);
  if (!agent || winner === 0) return;
  console.log(printable(`\n${stringify({ agent }, { lineWidth: 0 })}`));
  console.log(`To see the test: rollgraph compare ${baseline_run} ${best_run}`);
  if (agent.name === "graph")
    console.log(saved ? `Saved as ${saved.label}.` : `To keep it: rollgraph optimization save ${id}`);
}

function announce({ search_tasks, held_out_tasks, warnings }: OptimizationPlan): void {
  console.error(`${search_tasks} tasks to search on, and ${held_out_tasks} held out.`);
  printWarnings(warnings);
}

type Use<Result> = Parameters<typeof withFrozenConfig<Result>>[3];

/** Reads the config, or the options for a run, before any store is opened. */
function subjectOf(
  file: string | undefined,
  { run, node, set = [] }: OptimizeFlags,
): <Result>(services: Services, use: Use<Result>) => Promise<Result> {
  const overrides = [...set, ...(node === undefined ? [] : [`optimize.node=${JSON.stringify(node)}`])];
  if (file !== undefined && run === undefined) {
    const config = readConfigFile(file, overrides, optimizeConfigSchema);
    return (services, use) => withFrozenConfig(services, localOrigin(file), config, use).catch(throwAt(file));
  }
  if (file !== undefined || run === undefined) throw new InputError("Give either a config or --run.");
  const given = { optimize: {} };
  for (const override of overrides) applyOverride(given, override);
  const { optimize: options } = parseInput(strictObject({ optimize: optimizeOptionsSchema }), given, "--set");
  return (services, use) => use(services, run, options);
}

export async function optimize(file: string | undefined, flags: OptimizeFlags): Promise<void> {
  const withSubject = subjectOf(file, flags);
  if (flags.forecast) {
    const plan = await withServices((services) => withSubject(services, planOptimization));
    announce(plan);
    return flags.json ? printJson(plan) : console.log(`About ${spendText(plan.forecast)}, and the teacher's requests.`);
  }
  await withServices(async (services) => {
    const { job_id } = await followJob(services, async () => {
      const id = await withSubject(services, (...subject) => startOptimization(...subject, announce));
      await services.hosts.close();
      return showJob(services.store, id);
    });
    printOptimization(await readOptimization(services.store, job_id), flags);
  });
}

export function resume(id: string, flags: BudgetFlags & ResumeFlags): Promise<void> {
  const options = { budget: budgetIn(flags), repeat_tools: flags.repeatTools };
  return withServices(async (services) => {
    await readOptimization(services.store, id);
    await followJob(services, () => resumeJob(services, id, options));
    printOptimization(await readOptimization(services.store, id), flags);
  });
}

export async function show(id: string, flags: JsonOption): Promise<void> {
  const found = await withServices(({ store }) => readOptimization(store, id));
  printWarnings(found.warnings);
  printOptimization(found, flags);
}

export async function list({ json }: JsonOption): Promise<void> {
  const { items } = await withServices(({ store }) => listOptimizations(store, { limit: 200, offset: 0 }));
  if (json) return printJson(items);
  printTable(
    ["optimisation", "what", "status", "verdict"],
    items.map(({ optimization_id, job, status, sentence }) => [optimization_id, job.title, status, sentence ?? ""]),
  );
}

export async function save(id: string, flags: JsonOption & { as?: string }): Promise<void> {
  const saved = await withServices((services) => saveWinner(services, id, flags.as));
  printResult(flags.json, saved, `Saved as ${saved.label}.`);
}

export async function remove(id: string, { json }: JsonOption): Promise<void> {
  await withServices((services) => deleteOptimization(services, id));
  printResult(json, { optimization_id: id, deleted: true }, `Deleted ${id}.`);
}

export async function results(agent: string, { json }: JsonOption): Promise<void> {
  const found = await withServices(({ store }) => agentResults(store, agent));
  if (json) return printJson(found);
  if (found.tables.length === 0) console.log(`No version of ${found.name} has a finished run.`);
  for (const { dataset, model, reward, held_out, simulated, versions } of found.tables) {
    const marks = `${held_out ? ", held-out tasks" : ""}${simulated ? ", simulated" : ""}`;
    console.log(printable(`\n${dataset}, on ${model}, by ${reward}${marks}`));
    printTable(
      ["version", "score", "95% interval", "tasks", "tokens", "dollars", "run"],
      versions.map(({ version, mean, optimistic, ci95, tasks, tokens, cost, run_id }) => [
        ...[
          String(version),
          figure(mean) + (optimistic ? " (optimistic)" : ""),
          ci95?.map((end) => figure(end)).join(" to ") ?? "",
        ],
        ...[String(tasks), figure(tokens, 0), figure(cost, 6), run_id],
      ]),
    );
  }
}
