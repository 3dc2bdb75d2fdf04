import { readJsonConfig } from "@/core/config-text";
import { messageOf } from "@/core/errors";
import { type Graph, type GraphConfig, graphConfigSchema } from "@/core/graph-config";
import { mapGraphs, toGraphFile, withoutLayout } from "@/agents/graph/graph-file";
import { describeIssues } from "@/core/parse-input";
import { TEMPLATES } from "@/agents/graph/templates";
import { positionsIn, withPositions } from "../../graph-view/auto-layout";
import { placedConfig } from "./scope";

/** The config as the JSON view shows it: as in a file, but without the layout, which the canvas shows better. */
export function toConfigText(config: GraphConfig): string {
  return toGraphFile(mapGraphs(config, withoutLayout));
}

/** Nodes stay where they were, unless the text places them. A graph that is mostly new is laid out afresh. */
function keepLayout(graph: Graph, before: Graph | undefined): Graph {
  const old = before ? positionsIn(before) : undefined;
  if (!old || graph.nodes.filter(({ id }) => old.has(id)).length * 2 < graph.nodes.length) return graph;
  return withPositions(graph, new Map([...old, ...positionsIn(graph)]));
}

export function readConfigText(text: string, before: GraphConfig): { config: GraphConfig } | { fault: string } {
  let data: unknown;
  try {
    data = readJsonConfig(text);
  } catch (error) {
    return { fault: messageOf(error) };
  }
  const parsed = graphConfigSchema.safeParse(data);
  if (!parsed.success) return { fault: describeIssues(parsed.error) };
  const { name: _name, component_versions: _versions, agent_type: type, ...rest } = parsed.data;
  const graph = rest.graph ?? TEMPLATES.find(({ name }) => name === type)?.config.graph;
  if (!graph) return { fault: 'graph: is required, unless "agent_type" names a template.' };
  const config = mapGraphs({ agent_type: "custom", ...rest, graph }, (each, key) =>
    keepLayout(each, key === undefined ? before.graph : before.subgraphs?.[key]?.graph),
  );
  return { config: placedConfig(config) };
}
