import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/core/errors";
import { openTraceSender, type TraceSender } from "../telemetry/send-traces";
import type { RequestGate } from "@/server/models/router/request-gate";
import {
  awaitsTrainer,
  type Claim,
  type WorkReport,
  type WorkAssignment,
  releaseLeasesOf,
  reportAndClaim,
  type LeaseHolder,
  mayWork,
} from "../../store/leases";
import type { Store } from "../../store/store";
import { withStoreRetries } from "../../store/store-faults";
import { collectGarbage } from "@/server/system/collect-garbage";
import { runnersOf } from "../../store/workers";
import { concurrencyOf, retryLimitOf } from "./run-policy";
import { type RunRecord, trajectoryId, type TrajectoryResult } from "@/core/run-record";
import { Attempts } from "./attempts";
import type { Executor } from "./executor";
import type { Spending } from "./spending";
import { EarlyStop } from "./early-stop";

/** How long a result waits, so that several are stored in one write. */
const GATHER_MS = 20;
/** This many results are written at once, since no new trajectory starts in their place until they are. */
const FULL_BATCH = 32;
/** How often the store is asked whether the run is still ours. */
const POLL_MS = 500;
/** How often an idle runner looks for a trainer's rows, which may have come in at another machine. */
const IDLE_POLL_MS = 100;
const DROP_GRACE_MS = 10_000;

export interface RunLoopSetup {
  store: Store;
  run: RunRecord;
  workerId: string;
  supervisorId: string;
  execute: Executor;
  spending: Spending;
  /** In an open run. */
  trainer?: { gate: RequestGate; onStored(): void };
}

/** Keeps a runner's share of the run's concurrency busy, with one batched write for many results. */
export class RunLoop {
  private readonly holder: LeaseHolder;
  private readonly attempts: Attempts;
  private readonly traces: TraceSender | undefined;
  private readonly earlyStop: EarlyStop | undefined;
  private share = 0;
  private reports = 0;
  private polledAt = -Infinity;
  private isNudged = false;
  private isClosed = false;
  private pauseCause: string | undefined;
  private wake: (afterMs: number) => void = () => undefined;

  constructor(private readonly setup: RunLoopSetup) {
    const { run, workerId, supervisorId, execute, spending } = setup;
    const name = run.frozen.rescore?.as;
    this.holder = {
      scoresFor: name === undefined || run.parentId === null ? undefined : { runId: run.parentId, name },
      runId: run.id,
      searchSlot: run.searchSlot,
      workerId,
      supervisorId,
      concurrency: concurrencyOf(run),
    };
    if (run.kind === "run" && run.frozen.stop_early) {
      this.earlyStop = new EarlyStop(setup.store, run);
      this.holder.claimsEnd = 0;
    }
    this.traces = name === undefined ? openTraceSender(run, (message) => console.error(message)) : undefined;
    this.attempts = new Attempts(execute, retryLimitOf(run), {
      onEnd: () => this.wake(this.gatherMs()),
      onPause: (cause) => this.pause(cause),
      onResult: this.traces && ((claim, result) => this.trace(claim, result)),
    });
    spending.onCap = (cause) => this.pause(cause);
    if (setup.trainer) setup.trainer.gate.onQuiet = () => this.nudge();
  }

  /** Has it look at the store at once. */
  nudge(): void {
    this.isNudged = true;
    this.wake(0);
  }

  /** Works until the run ends, stops being ours, or must pause. Returns the cause of a pause. */
  async run(stop: AbortSignal): Promise<string | undefined> {
    stop.addEventListener("abort", () => this.wake(0));
    try {
      while (!stop.aborted && this.pauseCause === undefined && (await this.cycle())) await this.waitForWork(stop);
      // Results that came in before the stop have cost tokens, so they are stored.
      await this.drop();
      if (this.attempts.unstored > 0 || this.setup.spending.toReport().tokens > 0) await this.report(0, false);
    } catch (error) {
      await this.drop();
      this.pauseCause = `The store could not be written: ${messageOf(error).trim().split("\n").at(-1)}`;
    }
    await this.traces?.flush();
    return this.pauseCause;
  }

  private async cycle(): Promise<boolean> {
    const polls = performance.now() - this.polledAt >= POLL_MS;
    if (polls) {
      this.polledAt = performance.now();
      this.share = await withStoreRetries(() => this.readConcurrencyShare());
    }
    const { trainer, store } = this.setup;
    const isIdle = trainer && !this.isNudged && this.attempts.count + this.attempts.unstored === 0;
    this.isNudged = false;
    if (isIdle && (await withStoreRetries(() => awaitsTrainer(store, this.holder)))) return true;
    const room = this.attempts.hasSuspect ? 0 : this.share - this.attempts.count;
    const { state, claims, held } = await this.report(room, polls);
    if (held) this.attempts.dropExcept(held);
    this.isClosed = !state?.intake;
    trainer?.gate.setHeld(state?.intake === "held");
    if (!mayWork(state, this.holder.supervisorId)) return false;
    if (this.pauseCause === undefined) for (const claim of claims) this.attempts.start(claim);
    return claims.length < room && (await this.mayGoFurther()) ? this.cycle() : true;
  }

  /** Whether a run that may stop early has just been allowed more tasks. */
  private async mayGoFurther(): Promise<boolean> {
    const { earlyStop, holder } = this;
    if (!earlyStop) return false;
    const before = holder.claimsEnd ?? 0;
    const { end, pause } = await withStoreRetries(() => earlyStop.advance());
    holder.claimsEnd = end;
    if (pause !== undefined && this.attempts.count === 0) this.pause(pause);
    return end > before && this.pauseCause === undefined;
  }

  private async report(room: number, polls: boolean): Promise<WorkAssignment> {
    const { attempts, setup } = this;
    const progress = polls ? attempts.takeProgress() : [];
    // A trainer cancels single trajectories.
    const listsLeases = polls || setup.trainer !== undefined;
    const known = listsLeases ? attempts.leases() : new Map<number, number>();
    const report: WorkReport = {
      progress,
      ...attempts.takeEnded(),
      spent: setup.spending.toReport(),
      number: ++this.reports,
      room,
      underWay: attempts.count,
      listsLeases,
      isQuiet: setup.trainer?.gate.isQuiet,
    };
    const assignment = await withStoreRetries(() => reportAndClaim(setup.store, this.holder, report));
    if (assignment.state) setup.spending.reported(report.spent, assignment.state);
    if (report.finished.length > 0 || report.isQuiet) setup.trainer?.onStored();
    // Between a trainer's steps this is quick, as little is alive. In the next step it would copy every attempt.
    if (setup.trainer && report.finished.length > 0 && attempts.count + assignment.claims.length === 0)
      setImmediate(collectGarbage, "young");
    // A write that took effect but whose answer was lost leaves leases that nothing here works on.
    const strays = [...(assignment.held ?? [])].flatMap(([ordinal, attempt]) =>
      known.get(ordinal) === attempt ? [] : ordinal,
    );
    if (strays.length > 0) await withStoreRetries(() => releaseLeasesOf(setup.store, this.holder, strays));
    return assignment;
  }

  /** The run's concurrency, split evenly among the runners that work on it. */
  private async readConcurrencyShare(): Promise<number> {
    const { concurrency, runId, workerId } = this.holder;
    if (this.setup.run.owner !== null) return concurrency;
    const runners = await runnersOf(this.setup.store, runId);
    const rank = runners.indexOf(workerId);
    // A runner that was taken for dead has lost its leases, and waits until it is registered again.
    return rank < 0 ? 0 : Math.floor(concurrency / runners.length) + (rank < concurrency % runners.length ? 1 : 0);
  }

  private gatherMs(): number {
    return this.attempts.unstored >= Math.min(this.attempts.count, FULL_BATCH) ? 0 : GATHER_MS;
  }

  private waitForWork(stop: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      let dueAt = Infinity;
      let timer: NodeJS.Timeout | undefined;
      this.wake = (afterMs) => {
        if (performance.now() + afterMs >= dueAt) return;
        dueAt = performance.now() + afterMs;
        clearTimeout(timer);
        if (afterMs === 0) setImmediate(resolve);
        else timer = setTimeout(resolve, afterMs);
      };
      const pollMs = this.setup.trainer && !this.isClosed && this.attempts.count === 0 ? IDLE_POLL_MS : POLL_MS;
      if (stop.aborted || this.pauseCause !== undefined || this.isNudged) this.wake(0);
      else this.wake(this.attempts.unstored > 0 ? this.gatherMs() : pollMs);
    });
  }

  private pause(cause: string): void {
    this.pauseCause ??= cause;
    this.wake(0);
  }

  private drop(): Promise<void> {
    return Promise.race([this.attempts.dropAll(), sleep(DROP_GRACE_MS)]);
  }

  private trace(claim: Claim, result: TrajectoryResult): void {
    const { runId } = this.holder;
    this.traces?.send({ ...claim, ...result, runId, id: trajectoryId(runId, claim.ordinal) });
  }
}
