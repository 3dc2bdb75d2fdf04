import { z } from "zod";
import type { JsonObject } from "@/core/json";
import { count, strictObject } from "@/core/parse-input";
import { trajectoryFilterSchema } from "@/core/trajectory-filter";
import { browseRows, readRow } from "@/server/datasets/browse-rows";
import { datasetConfigSchema, datasetNameSchema, mappingSchema } from "@/core/dataset-config";
import { datasetFromRun } from "@/server/results/analysis/dataset-from-run";
import { datasetEditSchema, editDataset } from "@/server/datasets/edit-dataset";
import { previewColumns, previewTasks } from "@/server/datasets/preview-tasks";
import { taskHistory } from "@/server/results/analysis/task-history";
import {
  deleteDataset,
  getDataset,
  listDatasets,
  listVersions,
  renameDataset,
  saveMapping,
} from "@/server/store/datasets";
import { member, router, viewer } from "./trpc";
import { audit } from "@/server/store/audit";

/** A procedure on a dataset, by id or name, at `version` or else its newest. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- tRPC's builder type has no short name
const onDataset = (role: typeof viewer) =>
  role
    .input(z.object({ id: z.string(), version: z.number().int().positive().optional() }))
    .use(async ({ ctx, input, next }) =>
      next({ ctx: { dataset: await getDataset(ctx.store, input.id, input.version) } }),
    );

export const datasetsRouter = router({
  list: viewer.query(({ ctx }) => listDatasets(ctx.store)),

  get: onDataset(viewer).query(async ({ ctx }) => {
    const versions = await listVersions(ctx.store, ctx.dataset.id);
    return {
      ...ctx.dataset,
      versions: versions.map(({ version, rows, note, created_at }) => ({ version, rows, note, created_at })),
    };
  }),

  rows: onDataset(viewer)
    .input(
      z.object({
        search: z.string().max(500).optional(),
        cursor: count.nullish(),
        limit: z.number().int().min(1).max(500).default(50),
      }),
    )
    .query(({ ctx, input }) => browseRows(ctx.store, ctx.dataset, input)),

  row: onDataset(viewer)
    .input(z.object({ row: count }))
    .query(async ({ ctx, input }) => JSON.parse((await readRow(ctx.store, ctx.dataset, input.row)).json) as JsonObject),

  history: onDataset(viewer)
    .input(z.object({ row: count }))
    .query(({ ctx, input }) => taskHistory(ctx.store, ctx.dataset, input.row)),

  columns: member
    .input(datasetConfigSchema)
    .query(({ ctx, input }) => previewColumns(ctx.store, input, ctx.caller.origin)),

  preview: member
    .input(datasetConfigSchema)
    .query(({ ctx, input }) => previewTasks(ctx.store, input, ctx.caller.origin)),

  edit: member.input(datasetEditSchema).mutation(({ ctx, input }) => editDataset(ctx.store, input)),

  fromRun: member
    .input(
      strictObject({
        run_id: z.string(),
        score: z.string().optional(),
        filter: trajectoryFilterSchema.default({ correct: false }),
        name: datasetNameSchema.optional(),
      }),
    )
    .mutation(({ ctx, input }) => datasetFromRun(ctx.store, input.run_id, input.filter, input.name, input.score)),

  rename: onDataset(member)
    .input(z.object({ name: datasetNameSchema }))
    .mutation(({ ctx, input }) => renameDataset(ctx.store, ctx.dataset.id, input.name)),

  saveMapping: onDataset(member)
    .input(z.object({ mapping: mappingSchema }))
    .mutation(({ ctx, input }) => saveMapping(ctx.store, ctx.dataset.id, input.mapping)),

  delete: onDataset(member).mutation(async ({ ctx }) => {
    await deleteDataset(ctx.store, ctx.dataset.id);
    await audit(ctx, "deleted the dataset", ctx.dataset.name);
    await ctx.store.reclaimSpace();
  }),
});
