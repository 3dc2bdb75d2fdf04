import { z } from "zod";
import { strictObject } from "@/core/parse-input";
import { ruleRequestSchema, scoreRuleSchema, scoreTrendSchema } from "@/core/score-rule";
import { trajectoryFilterSchema } from "@/core/trajectory-filter";
import { datasetNameSchema } from "@/core/dataset-config";
import { datasetFromRun } from "@/server/results/analysis/dataset-from-run";
import { scoreTrend } from "@/server/results/analysis/score-trend";
import { listRules, setRule } from "@/server/runs/control/set-rule";
import { CHANGES, type Endpoint, endpoint, READS, scoreParameter } from "./endpoint";

const rules = z.object({ items: z.array(scoreRuleSchema) });

export const productionEndpoints: Endpoint[] = [
  endpoint(
    {
      ...READS,
      id: "listRules",
      path: "/runs/:id/rules",
      summary: "List a run's rules",
      reply: rules,
    },
    async ({ services, id }) => ({ items: await listRules(services.store, id) }),
  ),
  endpoint(
    {
      ...CHANGES,
      id: "setRule",
      path: "/runs/:id/rules",
      summary: "Score a sample of a run's traces or served conversations as they come",
      description: "Removing its score removes the rule.",
      body: ruleRequestSchema,
      conflicts: true,
      reply: rules,
    },
    async ({ services, id, body }) => ({ items: await setRule(services, id, body) }),
  ),
  endpoint(
    {
      ...READS,
      id: "getScoreTrend",
      path: "/runs/:id/trend",
      summary: "Read a further score over time",
      query: strictObject({ score: z.string() }),
      reply: scoreTrendSchema,
    },
    ({ services, id, query }) => scoreTrend(services.store, id, query.score),
  ),
  endpoint(
    {
      ...CHANGES,
      id: "createDatasetFromRun",
      path: "/runs/:id/dataset",
      idempotent: true,
      status: 201,
      summary: "Store the tasks of the trajectories in a filter as a dataset",
      body: strictObject({
        filter: trajectoryFilterSchema.default({}),
        score: scoreParameter,
        name: datasetNameSchema.optional(),
      }),
      reply: z.object({ id: z.string(), name: z.string(), rows: z.number() }),
    },
    ({ services, id, body }) => datasetFromRun(services.store, id, body.filter, body.name, body.score),
  ),
];
