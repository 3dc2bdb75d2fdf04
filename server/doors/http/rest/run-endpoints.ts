import { z } from "zod";
import { strictObject } from "@/core/parse-input";
import { compareRuns } from "@/server/results/compare/compare-runs";
import { listRunSummaries, summarizeRun } from "@/server/results/analysis/summary";
import { cancelRun, pauseRun, removeRun, resumeOptionsSchema, resumeRun } from "@/server/runs/control/control-run";
import { cancelSweep, pauseSweep, resumeSweep } from "@/server/runs/control/control-sweep";
import type { Store } from "@/server/store/store";
import { launchAgainst } from "@/server/results/gate/launch-against";
import { loadRunBaseline } from "@/server/results/gate/load-baseline";
import { launchRescore, launchRun, launchSweep, sweepRequestSchema } from "@/server/runs/control/launch-run";
import { rewardBlockSchema, runConfigSchema } from "@/core/run-config";
import { launchRequestSchema } from "@/core/training";
import { CHANGES, DELETES, type Endpoint, endpoint, rawEndpoint, READS, scoreParameter } from "./endpoint";
import { comparisonSchema } from "@/core/comparison";
import { summarySchema, total } from "@/core/summary";
import { notesEditSchema, runFilterSchema, runNotesSchema } from "@/core/run-notes";
import { saveRunNotes } from "@/server/store/run-notes";
import { scoreNameSchema } from "@/core/scores";
import { addScore, removeScore } from "@/server/runs/control/add-score";

const listQuery = strictObject({
  cursor: total.max(1_000_000).default(0).describe("The next_cursor of the page before."),
  limit: total.min(1).max(1000).default(100),
  ...runFilterSchema.shape,
  sweep_id: z.string().optional(),
});

const runPageSchema = z
  .object({ items: z.array(summarySchema), next_cursor: total.nullable() })
  .meta({ id: "RunPage" });
const control = { ...CHANGES, conflicts: true, reply: summarySchema } as const;

const sweepSchema = z.object({ sweep_id: z.string(), runs: z.array(summarySchema) }).meta({ id: "Sweep" });
const sweepControl = { ...control, reply: sweepSchema };

async function sweepReply(store: Store, sweepId: string): Promise<z.output<typeof sweepSchema>> {
  return { sweep_id: sweepId, runs: (await listRunSummaries(store, { sweepId })).reverse() };
}

export const runEndpoints: Endpoint[] = [
  endpoint(
    {
      ...CHANGES,
      id: "launchRun",
      path: "/runs",
      summary: "Launch a run",
      description:
        "Answers as soon as the run is stored. Read it again until its status is neither queued nor running.",
      body: launchRequestSchema,
      status: 201,
      idempotent: true,
      location: ({ run_id }) => `/runs/${run_id}`,
      reply: summarySchema,
    },
    async ({ services, body: { open, ...config } }) => {
      const { run_id } = await launchRun(services, services.caller.origin, config, open ? "training" : "run");
      return summarizeRun(services.store, run_id);
    },
  ),
  endpoint(
    {
      ...READS,
      id: "listRuns",
      path: "/runs",
      summary: "List runs, newest first",
      query: listQuery,
      reply: runPageSchema,
    },
    async ({ services, query: { cursor, limit, sweep_id, ...filter } }) => {
      const found = await listRunSummaries(services.store, {
        offset: cursor,
        limit: limit + 1,
        ...filter,
        sweepId: sweep_id,
      });
      return { items: found.slice(0, limit), next_cursor: found.length > limit ? cursor + limit : null };
    },
  ),
  endpoint(
    {
      ...READS,
      id: "getRun",
      path: "/runs/:id",
      summary: "Read a run's summary",
      query: strictObject({ score: scoreParameter }),
      reply: summarySchema,
    },
    ({ services, id, query }) => summarizeRun(services.store, id, query.score),
  ),
  endpoint(
    {
      ...control,
      id: "annotateRun",
      path: "/runs/:id/notes",
      summary: "Set a run's tags or its note",
      body: notesEditSchema,
      reply: runNotesSchema,
    },
    ({ services, id, body }) => saveRunNotes(services.store, id, body),
  ),
  endpoint(
    {
      ...control,
      id: "rescoreRun",
      path: "/runs/:id/rescore",
      summary: "Score a run's trajectories again, as a new run",
      description: "Without a reward, today's version of the run's own is used. No agent is called.",
      body: strictObject({ reward: rewardBlockSchema.optional() }),
      status: 201,
    },
    async ({ services, id, body }) => {
      const { run_id } = await launchRescore(services, services.caller.origin, { runId: id, ...body });
      return summarizeRun(services.store, run_id);
    },
  ),
  endpoint(
    {
      ...control,
      id: "addScore",
      path: "/runs/:id/scores",
      idempotent: true,
      summary: "Add a further score to a run",
      description: "Answers as soon as the job is stored. Read `job_id` as a run until it has finished.",
      body: strictObject({
        name: scoreNameSchema,
        reward: rewardBlockSchema.optional(),
        replace: z.boolean().optional(),
      }),
      reply: z.object({ run_id: z.string(), score: z.string(), job_id: z.string() }),
    },
    ({ services, id, body: { name, ...body } }) =>
      addScore(services, services.caller.origin, { runId: id, as: name, ...body }),
  ),
  endpoint(
    {
      ...control,
      id: "removeScore",
      method: "DELETE",
      path: "/runs/:id/scores",
      summary: "Remove a further score",
      query: strictObject({ name: z.string() }),
    },
    async ({ services, id, query }) => {
      await removeScore(services, id, query.name);
      return summarizeRun(services.store, id);
    },
  ),
  endpoint(
    { ...control, id: "pauseRun", path: "/runs/:id/pause", summary: "Pause a run" },
    async ({ services, id }) => {
      await pauseRun(services, id);
      return summarizeRun(services.store, id);
    },
  ),
  endpoint(
    {
      ...control,
      id: "resumeRun",
      path: "/runs/:id/resume",
      summary: "Go on with what has no result",
      query: resumeOptionsSchema,
    },
    async ({ services, id, query }) => {
      await resumeRun(services, id, query);
      return summarizeRun(services.store, id);
    },
  ),
  endpoint(
    { ...control, id: "cancelRun", path: "/runs/:id/cancel", summary: "Cancel a run" },
    async ({ services, id }) => {
      await cancelRun(services, id);
      return summarizeRun(services.store, id);
    },
  ),
  endpoint(
    {
      ...control,
      id: "challengeRun",
      path: "/runs/:id/challengers",
      summary: "Launch a run that stops once it is shown to be better or worse than this one",
      description: "When it has finished, compare the two.",
      body: strictObject({ config: runConfigSchema, score: scoreParameter }),
      status: 201,
      idempotent: true,
      location: ({ run_id }) => `/runs/${run_id}`,
    },
    async ({ services, id, body: { config, score } }) => {
      const baseline = await loadRunBaseline(services.store, id, score);
      const { run_id } = await launchAgainst(services, services.caller.origin, config, baseline);
      return summarizeRun(services.store, run_id);
    },
  ),
  endpoint(
    {
      ...sweepControl,
      id: "launchSweep",
      path: "/sweeps",
      summary: "Launch several runs as a sweep",
      body: strictObject(sweepRequestSchema.shape),
      status: 201,
      idempotent: true,
    },
    async ({ services, body }) => {
      const { sweep_id } = await launchSweep(services, services.caller.origin, body.configs, body);
      return sweepReply(services.store, sweep_id);
    },
  ),
  endpoint(
    { ...sweepControl, id: "pauseSweep", path: "/sweeps/:id/pause", summary: "Pause a sweep's runs" },
    ({ services, id }) => pauseSweep(services, id).then(() => sweepReply(services.store, id)),
  ),
  endpoint(
    {
      ...sweepControl,
      id: "resumeSweep",
      path: "/sweeps/:id/resume",
      summary: "Resume a sweep's runs",
      query: resumeOptionsSchema,
    },
    ({ services, id, query }) => resumeSweep(services, id, query).then(() => sweepReply(services.store, id)),
  ),
  endpoint(
    { ...sweepControl, id: "cancelSweep", path: "/sweeps/:id/cancel", summary: "Cancel a sweep's runs" },
    ({ services, id }) => cancelSweep(services, id).then(() => sweepReply(services.store, id)),
  ),
  rawEndpoint(
    {
      ...DELETES,
      id: "deleteRun",
      path: "/runs/:id",
      summary: "Delete a run with its forks",
    },
    ({ services, id }) => removeRun(services, id),
  ),
  endpoint(
    {
      ...READS,
      id: "compareRuns",
      path: "/compare",
      summary: "Compare two runs: B minus A, paired by task",
      query: strictObject({
        a: z.string().describe("A run's id."),
        b: z.string().describe("A run's id."),
        score: scoreParameter,
      }),
      reply: comparisonSchema,
    },
    ({ services, query }) => compareRuns(services.store, query.a, query.b, query.score),
  ),
];
