import { isRecord } from "../../core/json";
import type { Graph, GraphConfig, GraphEdge } from "../../core/graph-config";
import { withoutUnusedSubgraphs } from "./used-parts";

// Keys that a reader looks for first. The others follow in alphabetical order.
const LEADING_KEYS = [
  "name",
  "description",
  "agent_type",
  "id",
  "component",
  "from",
  "to",
  "nodes",
  "edges",
  "path",
  "op",
];

const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

function rankOf(key: string): number {
  const rank = LEADING_KEYS.indexOf(key);
  return rank < 0 ? LEADING_KEYS.length : rank;
}

function withOrderedKeys(_key: string, value: unknown): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => rankOf(a) - rankOf(b) || compareText(a, b)));
}

/** A node's conditional edges are tried in order, so they keep it. */
function compareEdges(a: GraphEdge, b: GraphEdge): number {
  if (a.from !== b.from) return compareText(a.from, b.from);
  if (a.when || b.when) return Number(!a.when) - Number(!b.when);
  return compareText(a.on ?? "", b.on ?? "") || compareText(a.to, b.to);
}

function ordered(graph: Graph): Graph {
  const nodes = graph.nodes.toSorted((a, b) => compareText(a.id, b.id));
  return { ...graph, nodes, edges: graph.edges.toSorted(compareEdges) };
}

/** Changes the agent's own graph, and each subgraph's under its key. */
export function mapGraphs(config: GraphConfig, change: (graph: Graph, key?: string) => Graph): GraphConfig {
  const subgraphs = Object.entries(config.subgraphs ?? {}).map(([key, each]) => [
    key,
    { ...each, graph: change(each.graph, key) },
  ]);
  return {
    ...config,
    graph: config.graph && change(config.graph),
    subgraphs: config.subgraphs && Object.fromEntries(subgraphs),
  };
}

/** An agent as a file. The order in which it was drawn leaves no trace, so a diff shows only what changed. */
export function toGraphFile(config: GraphConfig): string {
  return `${JSON.stringify(mapGraphs(withoutUnusedSubgraphs(config), ordered), withOrderedKeys, 2)}\n`;
}

export const withoutLayout = (graph: Graph): Graph => ({
  ...graph,
  layout: undefined,
  nodes: graph.nodes.map((node) => ({ ...node, position: undefined })),
});

/** Whether two configs differ in nothing but name, description, order and layout. */
export function sameDrawing(a: GraphConfig, b: GraphConfig): boolean {
  const bare = (config: GraphConfig): string =>
    toGraphFile(mapGraphs({ ...config, name: undefined, description: undefined }, withoutLayout));
  return bare(a) === bare(b);
}
