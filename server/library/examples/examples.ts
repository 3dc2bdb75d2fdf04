import { join } from "node:path";
import { readAgentFile } from "@/agents/base/config-file";
import { NotFoundError } from "@/core/errors";
import { type OptimizeConfig, optimizeConfigSchema } from "@/core/optimization";
import { parseInput } from "@/core/parse-input";
import { suggestion } from "@/core/suggest";
import { type Template, TEMPLATES } from "@/agents/graph/templates";
import { type RunConfig, runConfigSchema } from "@/core/run-config";
import { findAgentRecord, findVersion } from "@/server/store/agents";
import type { Store } from "@/server/store/store";
import { packageRoot } from "@/server/system/package-root";
import { offerStarterDataset, requireStarterDataset, STARTER_MAPPING } from "./starter-dataset";

/** The templates that suit the starter dataset. */
const EXAMPLE_NAMES = ["react", "solve-and-check", "self-consistency"];

export interface Example extends Template {
  /** The saved agent of that name, unless it was deleted. */
  saved: { id: string; version: number } | null;
}

export interface FirstRunOffer {
  examples: Example[];
  dataset: { id: string; name: string; rows: number } | null;
}

function listExamples(store: Store): Promise<Example[]> {
  const templates = TEMPLATES.filter(({ name }) => EXAMPLE_NAMES.includes(name));
  return Promise.all(
    templates.map(async (template) => {
      const agent = await findAgentRecord(store, template.name);
      const newest = agent && (await findVersion(store, agent.id));
      if (!agent || !newest) return { ...template, saved: null };
      return { ...template, config: newest.config, saved: { id: agent.id, version: newest.version } };
    }),
  );
}

export async function offerFirstRun(store: Store): Promise<FirstRunOffer> {
  const dataset = await offerStarterDataset(store);
  return {
    examples: await listExamples(store),
    dataset: dataset ? { id: dataset.id, name: dataset.name, rows: dataset.rows } : null,
  };
}

/** An example agent on the starter dataset and the practice model. */
export async function exampleConfig(store: Store, name: string): Promise<RunConfig> {
  const example = (await listExamples(store)).find((each) => each.name === name);
  if (!example) throw new NotFoundError(`No example is named "${name}". ${suggestion(name, EXAMPLE_NAMES)}`);
  const dataset = await requireStarterDataset(store);
  return parseInput(runConfigSchema, {
    model: { provider: "practice" },
    data_source: {
      dataset: { id: dataset.id, ...STARTER_MAPPING },
      agent: example.saved ? { saved: `${name}@${example.saved.version}` } : { graph: example.config },
      reward: { name: "numeric" },
    },
  });
}

/** The optimiser's starter example, on the stored starter dataset. */
export async function optimizeExample(store: Store): Promise<OptimizeConfig> {
  const file = join(packageRoot, "examples", "optimize", "starter.yaml");
  const config = parseInput(optimizeConfigSchema, readAgentFile(file));
  const dataset = { id: (await requireStarterDataset(store)).id, ...STARTER_MAPPING };
  return { ...config, data_source: config.data_source && { ...config.data_source, dataset } };
}
