import { type AnySignal, realSignal, withSignal } from "@/agents/base/light-signal";
import type { TrajectoryContext } from "@/agents/base/context";
import type { HarborTask } from "@/core/harbor-task";
import { type JsonObject, withFields } from "@/core/json";
import type { ModelClient } from "@/core/model";
import type { RunEnvironment } from "@/agents/base/run-environment";
import type { SandboxClient } from "@/agents/base/sandbox-client";
import type { SandboxLease, SandboxPool } from "@/agents/sandbox/sandbox-pool";
import type { VisibleTask } from "@/core/task";
import type { AttemptSetup, Router, RouterAttempt } from "@/server/models/router/router";

export interface AttemptPlan extends AttemptSetup {
  run: RunEnvironment;
  router: Router;
  sandboxes: SandboxPool;
  trajectoryId: string;
  task: VisibleTask;
  state: JsonObject;
  restore?: Uint8Array;
  harbor?: HarborTask;
}

export interface OpenAttempt {
  model: RouterAttempt;
  lease: SandboxLease;
  task: VisibleTask;
  /** Sandboxes that are still to be scored, which last until the attempt ends even if the agent deletes them. */
  spared: Set<unknown>;
  /** Runs the function when the attempt ends, however it does. */
  defer(cleanUp: () => Promise<unknown>): void;
  /** The attempt's context, with the parts that differ between its agent and its reward. */
  contextWith(parts: Partial<Omit<TrajectoryContext, "routerUrl" | "signal">>, signal?: AnySignal): TrajectoryContext;
}

/** Gives `work` a sandbox and a place at the Router, and takes both back however it ends. */
export async function withAttempt<Result>(
  plan: AttemptPlan,
  work: (attempt: OpenAttempt) => Promise<Result>,
): Promise<Result> {
  const { run, budgets, trajectoryId, rollout, task, state, log, signal, onToken, replay, restore } = plan;
  const lease = await plan.sandboxes.lease({ task, log, signal, restore, harbor: plan.harbor });
  const model = plan.router.openAttempt({ log, budgets, rollout, signal, onToken, replay });
  const cleanUps: (() => Promise<unknown>)[] = [];
  const spared = new Set<unknown>();
  const sandboxClient: SandboxClient = withFields(lease.client, {
    // An agent that cleans up as a limit's error escapes is still to be scored there. The lease deletes it afterwards.
    delete: async (id: string) => (model.wasRefused || spared.has(id) ? undefined : lease.client.delete(id)),
  });
  const contextWith: OpenAttempt["contextWith"] = (parts, own = signal) =>
    withSignal(
      {
        run,
        budgets,
        trajectoryId,
        rollout,
        task,
        state,
        log,
        clock: model.clock,
        routerUrl: model.url,
        model: model as ModelClient,
        sandboxClient,
        sandboxId: lease.id,
        harborSession: lease.harbor,
        ...parts,
      },
      () => realSignal(own),
    );
  try {
    signal.throwIfAborted();
    return await work({ model, lease, task, spared, contextWith, defer: (cleanUp) => void cleanUps.push(cleanUp) });
  } finally {
    model.close();
    await Promise.allSettled(cleanUps.map((cleanUp) => cleanUp()));
    await lease.release();
  }
}
