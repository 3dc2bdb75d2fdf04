import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { parseInput, strictObject } from "@/core/parse-input";
import { summarySchema, total } from "@/core/summary";
import * as shapes from "@/core/training";
import { summarizeRun } from "@/server/results/analysis/summary";
import { streamGroups } from "@/server/results/training/stream-groups";
import { whileConnected } from "@/server/system/while-connected";
import { stepGroups, trainingCurve } from "@/server/results/training/training-curve";
import * as control from "@/server/runs/control/control-training";
import { CHANGES, DELETES, type Endpoint, endpoint, rawEndpoint, READS, scoreParameter } from "./endpoint";

const change = { ...CHANGES, conflicts: true } as const;
const holdSchema = z.object({ run_id: z.string(), held: z.boolean() }).meta({ id: "Hold" });

const stepIn = ({ step = "" }: Record<string, string>): number =>
  parseInput(shapes.stepSchema, /^\d+$/.test(step) ? Number(step) : step, "step");

export const trainingEndpoints: Endpoint[] = [
  rawEndpoint(
    {
      ...change,
      id: "rollOutGroups",
      path: "/runs/:id/groups",
      idempotent: true,
      summary: "Roll out rows in an open run, and stream each one's group as it ends",
      description: "One JSON line for each row. A repeat with the same key gets the same lines in the same order.",
      query: strictObject({
        from: total.default(0).describe("Skip this many lines, which a try with the same key has read."),
      }),
      body: shapes.groupsRequestSchema,
      lines: shapes.groupLineSchema,
    },
    async ({ services, id, query, body, response }) => {
      const batch = await control.requestGroups(services, id, body, query.from);
      response.writeHead(200, { "content-type": "application/x-ndjson; charset=utf-8", "x-accel-buffering": "no" });
      response.flushHeaders();
      await pipeline(streamGroups(services, batch, query.from, whileConnected(response)), response);
    },
  ),
  endpoint(
    {
      ...change,
      id: "holdRun",
      path: "/runs/:id/hold",
      summary: "Keep new requests from an open run's model",
      description: "Answers once the requests under way have been answered. The wait counts against no time limit.",
      reply: holdSchema,
    },
    async ({ services, id, response }) => {
      await control.holdRun(services, id, whileConnected(response));
      return { run_id: id, held: true };
    },
  ),
  endpoint(
    { ...change, id: "releaseRun", path: "/runs/:id/release", summary: "End a hold", reply: holdSchema },
    async ({ services, id }) => {
      await control.releaseRun(services, id);
      return { run_id: id, held: false };
    },
  ),
  endpoint(
    {
      ...change,
      id: "cancelStep",
      path: "/runs/:id/steps/:step/cancel",
      summary: "Cancel a step's stragglers",
      reply: z.object({ run_id: z.string(), step: shapes.stepSchema, cancelled: total }),
    },
    async ({ services, id, params }) => {
      const step = stepIn(params);
      return { run_id: id, step, cancelled: await control.cancelStep(services, id, step) };
    },
  ),
  endpoint(
    {
      ...change,
      id: "closeRun",
      path: "/runs/:id/close",
      summary: "Finish an open run",
      description: "Answers once the groups in flight have ended.",
      reply: summarySchema,
    },
    async ({ services, id, response }) => {
      await control.closeRun(services, id);
      await control.untilStopped(services, id, whileConnected(response));
      return summarizeRun(services.store, id);
    },
  ),
  endpoint(
    {
      ...READS,
      id: "listSteps",
      path: "/runs/:id/steps",
      summary: "Read a training run step by step, with its held-out evaluations",
      query: strictObject({ score: scoreParameter }),
      reply: shapes.trainingCurveSchema,
    },
    ({ services, id, query }) => trainingCurve(services.store, id, query.score),
  ),
  endpoint(
    {
      ...READS,
      id: "listStepGroups",
      path: "/runs/:id/steps/:step",
      summary: "List a step's groups",
      query: strictObject({ score: scoreParameter, cursor: total.optional() }),
      reply: shapes.stepGroupsSchema,
    },
    ({ services, id, params, query }) => stepGroups(services.store, id, { ...query, step: stepIn(params) }),
  ),
  endpoint(
    {
      ...change,
      id: "linkEvaluation",
      path: "/runs/:id/evaluations",
      summary: "Show a run on held-out tasks at a step of the curve",
      body: shapes.evaluationLinkSchema,
      reply: shapes.evaluationLinkSchema,
    },
    ({ services, id, body }) => control.linkEvaluation(services, id, body).then(() => body),
  ),
  rawEndpoint(
    {
      ...DELETES,
      id: "unlinkEvaluation",
      path: "/runs/:id/evaluations",
      summary: "Take an evaluation off the curve",
      query: strictObject({ run_id: z.string() }),
    },
    ({ services, id, query }) => control.unlinkEvaluation(services, id, query.run_id),
  ),
];
