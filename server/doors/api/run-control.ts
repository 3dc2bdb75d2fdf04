import { z } from "zod";
import { sandboxConfigSchema } from "@/core/sandbox-config";
import { modelConfigSchema } from "@/core/model-config";
import { cancelRun, pauseRun, removeRun, resumeOptionsSchema, resumeRun } from "@/server/runs/control/control-run";
import { cancelSweep, pauseSweep, resumeSweep } from "@/server/runs/control/control-sweep";
import {
  launchFork,
  launchRescore,
  launchRun,
  launchSweep,
  launchTrial,
  sweepRequestSchema,
} from "@/server/runs/control/launch-run";
import { listForks } from "@/server/runs/control/list-forks";
import { rewardBlockSchema, runConfigSchema } from "@/core/run-config";
import { forkEditSchema, parseTrajectoryId } from "@/core/run-record";
import { updateRun } from "@/server/store/runs";
import { member, oneRun, viewer } from "./trpc";
import { scoreNameSchema } from "@/core/scores";
import { addScore, openScorings, removeScore } from "@/server/runs/control/add-score";

const oneSweep = z.object({ sweep_id: z.string().max(200) });
const index = z.number().int().nonnegative();
const count = z.number().int().min(1).max(100).default(1);
const resumeInput = oneRun.extend(resumeOptionsSchema.omit({ retry_failed: true }).shape);
const trajectoryIdSchema = z.string().transform((id, context) => {
  const place = parseTrajectoryId(id);
  if (!place) context.addIssue(`"${id}" is not a trajectory's id`);
  return place ?? z.NEVER;
});

export const runControlProcedures = {
  launch: member.input(runConfigSchema).mutation(({ ctx, input }) => launchRun(ctx, ctx.caller.origin, input)),
  trial: member
    .input(z.object({ config: runConfigSchema, rows: z.number().int().min(1).max(50).default(3) }))
    .mutation(({ ctx, input }) => launchTrial(ctx, ctx.caller.origin, input.config, input.rows)),
  sweep: member
    .input(sweepRequestSchema)
    .mutation(({ ctx, input }) => launchSweep(ctx, ctx.caller.origin, input.configs, input)),

  pause: member.input(oneRun).mutation(({ ctx, input }) => pauseRun(ctx, input.run_id)),
  resume: member.input(resumeInput).mutation(({ ctx, input }) => resumeRun(ctx, input.run_id, input)),
  retryFailed: member
    .input(resumeInput)
    .mutation(({ ctx, input }) => resumeRun(ctx, input.run_id, { ...input, retry_failed: true })),
  cancel: member.input(oneRun).mutation(({ ctx, input }) => cancelRun(ctx, input.run_id)),
  pauseSweep: member.input(oneSweep).mutation(({ ctx, input }) => pauseSweep(ctx, input.sweep_id)),
  resumeSweep: member
    .input(resumeInput.omit({ run_id: true }).extend(oneSweep.shape))
    .mutation(({ ctx, input }) => resumeSweep(ctx, input.sweep_id, input)),
  cancelSweep: member.input(oneSweep).mutation(({ ctx, input }) => cancelSweep(ctx, input.sweep_id)),
  delete: member.input(oneRun).mutation(({ ctx, input }) => removeRun(ctx, input.run_id)),
  rename: member
    .input(oneRun.extend({ name: z.string().trim().min(1).max(200) }))
    .mutation(({ ctx, input }) => updateRun(ctx.store, input.run_id, { name: input.name })),

  rescore: member
    .input(
      oneRun.extend({
        /** By default the run's own. */
        reward: rewardBlockSchema.optional(),
        sandbox: sandboxConfigSchema.optional(),
        model: modelConfigSchema.optional(),
        /** Adds a score of this name to the run itself. */
        as: scoreNameSchema.optional(),
        replace: z.boolean().optional(),
      }),
    )
    .mutation(({ ctx, input: { run_id, as, replace, ...scoring } }): Promise<{ run_id: string; job_id?: string }> =>
      as === undefined
        ? launchRescore(ctx, ctx.caller.origin, { runId: run_id, ...scoring })
        : addScore(ctx, ctx.caller.origin, { runId: run_id, as, replace, ...scoring }),
    ),
  removeScore: member
    .input(oneRun.extend({ name: z.string() }))
    .mutation(({ ctx, input }) => removeScore(ctx, input.run_id, input.name)),
  scorings: viewer.input(oneRun).query(({ ctx, input }) => openScorings(ctx.store, input.run_id)),
  rerun: member
    .input(oneRun.extend({ ordinals: z.array(index).min(1).max(10_000), count }))
    .mutation(({ ctx, input }) =>
      launchFork(ctx, { runId: input.run_id, plan: { originals: [...new Set(input.ordinals)] }, count: input.count }),
    ),
  fork: member
    .input(z.object({ trajectory_id: trajectoryIdSchema, at_seq: index, edit: forkEditSchema.optional(), count }))
    .mutation(({ ctx, input: { trajectory_id, count, ...step } }) =>
      launchFork(ctx, { runId: trajectory_id.runId, plan: { originals: [trajectory_id.ordinal], ...step }, count }),
    ),
  forks: viewer
    .input(z.object({ trajectory_id: trajectoryIdSchema }))
    .query(({ ctx, input: { trajectory_id } }) => listForks(ctx.store, trajectory_id.runId, trajectory_id.ordinal)),
};
