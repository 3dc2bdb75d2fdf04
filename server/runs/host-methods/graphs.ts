import type { GraphReport } from "@/core/graph-config";
import { inspectGraph } from "@/agents/graph/pipeline";
import { argumentsSchemaOf } from "@/agents/graph/tool-arguments";
import type { JsonObject } from "@/core/json";
import { type ToolSettings, toolSource } from "@/agents/tools/tool-source";
import type { HostContext } from "../host/host-context";
import { secretWarnings } from "@/server/library/hide-keys";
import { readLimits } from "@/server/store/limits";
import type { ExecutionUpdate } from "../try-it/execution-update";
import type { TryOutcome, GraphTask } from "../try-it/run-graph";

export const graphMethods = {
  async checkGraph({ config }: { config: unknown }, { store }: HostContext): Promise<GraphReport> {
    const { report, given } = inspectGraph(config, await readLimits(store));
    return { ...report, warnings: [...report.warnings, ...(await secretWarnings(store, given))] };
  },

  /** Throws an InputError for a wrong setting. Starts nothing and calls nothing. */
  checkTool({ name, settings }: { name: string; settings: JsonObject }, _host: HostContext): null {
    toolSource(name, { [name]: settings });
    return null;
  },

  toolArguments({ name, tools = {} }: { name: string; tools?: ToolSettings }, _host: HostContext): JsonObject | null {
    return argumentsSchemaOf(name, tools) ?? null;
  },

  async runGraph(task: GraphTask, host: HostContext<ExecutionUpdate>): Promise<TryOutcome> {
    return (await import("../try-it/run-graph")).runGraph(task, host);
  },
};
