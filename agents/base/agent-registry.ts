import type { z } from "zod";
import type { GraphLimits } from "../../core/graph-config";
import type { AgentInit, BaseAgent } from "./base-agent";
import { InputError } from "../../core/errors";
import type { JsonObject } from "../../core/json";
import { anyOptions, Registry, type RegistryEntry } from "./registry";
import type { RunEnvironment } from "./run-environment";

export type AgentClass<Options> = new (init: AgentInit<Options>) => Pick<BaseAgent<Options>, "runTrajectory">;

/** What the launch knows of the data source that an agent will run on. */
export interface LaunchFacts {
  run: RunEnvironment;
  hasSandbox: boolean;
  /** The data source names a simulated user, or its tasks script one. */
  hasUser?: boolean;
  /** The tasks have tools of their own, or an environment. */
  hasTaskTools?: boolean;
  /** The top-level metadata keys that agents can read. */
  metadataKeys: string[];
  /** The environment variables that the config reads its keys from. */
  keyVariables?: string[];
  limits?: GraphLimits;
}

export interface FrozenAgent {
  /** Laid over the `agent` block and stored with the run: files are read in, so that later edits change nothing. */
  options?: JsonObject;
  /** Absolute paths of code that the agent loads. Their hashes are kept, and a resume over changed code must be forced. */
  files?: string[];
  /** For the review screens: the graph in canonical form with its layout, and its hash. */
  graph?: { config: JsonObject; hash: string };
  warnings?: string[];
}

export interface AgentDetails<Options> {
  description?: string;
  /** Parses the `agent` block, less `name`, `max_turns`, `context_length` and `timeout_s`, which every agent takes. */
  options?: z.ZodType<Options>;
  /** Its `metadata` has the hidden keys too. Only for an agent that tests the benchmark itself. */
  readsHiddenKeys?: boolean;
  /** It cannot use `context.tools`, so a launch on tasks that have some is warned. */
  ignoresTaskTools?: boolean;
  /** Runs once, before a launch. Throw an InputError to start nothing. */
  prepare?(options: Options, facts: LaunchFacts): Promise<FrozenAgent | undefined> | FrozenAgent | undefined;
}

export interface AgentEntry
  extends RegistryEntry, Pick<AgentDetails<unknown>, "prepare" | "readsHiddenKeys" | "ignoresTaskTools"> {
  agentClass: AgentClass<unknown>;
}

export const agentRegistry = new Registry<AgentEntry>("agent");

export function registerAgent<Options = Record<string, unknown>>(
  name: string,
  agentClass: AgentClass<Options>,
  details: AgentDetails<Options> = {},
): void {
  if (typeof agentClass?.prototype?.runTrajectory !== "function") {
    throw new InputError(`The agent "${name}" must be a subclass of BaseAgent with a runTrajectory method.`);
  }
  agentRegistry.add({
    name,
    description: details.description ?? "",
    options: details.options ?? anyOptions,
    prepare: details.prepare,
    readsHiddenKeys: details.readsHiddenKeys,
    ignoresTaskTools: details.ignoresTaskTools,
    agentClass: agentClass as AgentClass<unknown>,
  });
}
