import {
  agentResultsSchema,
  type Optimization,
  optimizationListSchema,
  optimizationPlanSchema,
  optimizationQuerySchema,
  optimizationSchema,
  optimizeConfigSchema,
  optimizeOptionsSchema,
  savedWinnerSchema,
  saveWinnerSchema,
} from "@/core/optimization";
import { agentResults } from "@/server/optimize/agent-results";
import { deleteOptimization, listOptimizations, readOptimization, saveWinner } from "@/server/optimize/optimizations";
import { planOptimization, startOptimization, withFrozenConfig } from "@/server/optimize/start-optimization";
import { CHANGES, DELETES, type Endpoint, endpoint, rawEndpoint, READS } from "./endpoint";

const plans = { ...CHANGES, reply: optimizationPlanSchema } as const;
const starts = {
  ...({ method: "POST", role: "member", status: 201, idempotent: true, conflicts: true } as const),
  description: "Answers as soon as it is stored. Pause, resume and cancel it under /jobs.",
  reply: optimizationSchema,
  location: ({ optimization_id }: Optimization): string => `/optimizations/${optimization_id}`,
};

export const optimizeEndpoints: Endpoint[] = [
  endpoint(
    {
      ...starts,
      id: "optimize",
      path: "/optimizations",
      summary: "Search for a better agent, from a run config",
      body: optimizeConfigSchema,
    },
    async ({ services, body }) =>
      readOptimization(
        services.store,
        await withFrozenConfig(services, services.caller.origin, body, startOptimization),
      ),
  ),
  endpoint(
    {
      ...plans,
      id: "forecastOptimization",
      path: "/optimizations/forecast",
      summary: "Check a config to optimise, and estimate what it would spend",
      body: optimizeConfigSchema,
    },
    ({ services, body }) => withFrozenConfig(services, services.caller.origin, body, planOptimization),
  ),
  endpoint(
    {
      ...starts,
      id: "optimizeRun",
      path: "/runs/:id/optimizations",
      summary: "Search for a better agent, on a run's tasks",
      body: optimizeOptionsSchema,
    },
    async ({ services, id, body }) => readOptimization(services.store, await startOptimization(services, id, body)),
  ),
  endpoint(
    {
      ...plans,
      id: "forecastRunOptimization",
      path: "/runs/:id/optimizations/forecast",
      summary: "Estimate what optimising a run's agent would spend",
      body: optimizeOptionsSchema,
    },
    ({ services, id, body }) => planOptimization(services, id, body),
  ),
  endpoint(
    {
      ...READS,
      id: "listOptimizations",
      path: "/optimizations",
      summary: "List optimisations, newest first",
      query: optimizationQuerySchema,
      reply: optimizationListSchema,
    },
    ({ services, query }) => listOptimizations(services.store, query),
  ),
  endpoint(
    {
      ...READS,
      id: "getOptimization",
      path: "/optimizations/:id",
      summary: "Read an optimisation",
      reply: optimizationSchema,
    },
    ({ services, id }) => readOptimization(services.store, id),
  ),
  endpoint(
    {
      ...CHANGES,
      id: "saveWinner",
      path: "/optimizations/:id/save",
      summary: "Save the winner as a version of its agent",
      query: saveWinnerSchema,
      conflicts: true,
      reply: savedWinnerSchema,
    },
    ({ services, id, query }) => saveWinner(services, id, query.name),
  ),
  rawEndpoint(
    {
      ...DELETES,
      id: "deleteOptimization",
      path: "/optimizations/:id",
      summary: "Delete an optimisation, but not its held-out runs",
    },
    ({ services, id }) => deleteOptimization(services, id),
  ),
  endpoint(
    {
      ...READS,
      id: "getAgentResults",
      path: "/agents/:id/results",
      summary: "Read a saved agent's score by version",
      reply: agentResultsSchema,
    },
    ({ services, id }) => agentResults(services.store, id),
  ),
];
