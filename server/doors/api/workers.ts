import { describeQueue, describeWorkers } from "@/server/runs/control/list-workers";
import { router, viewer } from "./trpc";

export const workersRouter = router({
  list: viewer.query(async ({ ctx }) => ({
    database: ctx.store.dialect,
    shared_queue: ctx.supervisor.owner === null,
    workers: await describeWorkers(ctx.store),
    queue: await describeQueue(ctx.store),
  })),
});
