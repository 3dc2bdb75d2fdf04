import { LightSignal } from "@/agents/base/light-signal";
import { InputError, messageOf, PauseError, PermanentError } from "@/core/errors";
import { EventLog } from "@/core/event-log";
import { type Claim, type WorkReport, RUNS_ALONE_AT } from "../../store/leases";
import type { EventStretch, FinishedTrajectory } from "../../store/write-results";
import type { TrajectoryResult } from "@/core/run-record";
import type { Executor } from "./executor";
import { WaitingError } from "../rollout/checkpoint";

/** An attempt's events are stored while it runs once it has lasted this long, so that it can be watched. */
const WATCHABLE_AFTER_MS = 1000;
const DROPPED = new Error("The attempt was stopped.");

interface Attempt {
  claim: Claim;
  log: EventLog;
  signal: LightSignal;
  storedEvents: number;
  ended?: Promise<void>;
}

export interface AttemptListeners {
  onEnd(): void;
  onPause(cause: string): void;
  onResult?(claim: Claim, result: TrajectoryResult): void;
}

export type Ended = Pick<WorkReport, "finished" | "broken" | "waiting">;

/** The attempts that one process has under way, and those that have ended but are not stored yet. */
export class Attempts {
  private readonly underWay = new Set<Attempt>();
  private finished: FinishedTrajectory[] = [];
  private broken: Ended["broken"][number][] = [];
  private waiting: NonNullable<Ended["waiting"]>[number][] = [];

  constructor(
    private readonly execute: Executor,
    private readonly retryLimit: number,
    private readonly listeners: AttemptListeners,
  ) {}

  get count(): number {
    return this.underWay.size;
  }

  get unstored(): number {
    return this.finished.length + this.broken.length + this.waiting.length;
  }

  get hasSuspect(): boolean {
    return this.count === 1 && [...this.underWay].some(({ claim }) => claim.suspect >= RUNS_ALONE_AT);
  }

  start(claim: Claim): void {
    const attempt: Attempt = { claim, log: new EventLog(), signal: new LightSignal(), storedEvents: 0 };
    if (claim.cause)
      attempt.log.add({ type: "note", kind: "warning", title: `The previous attempt broke: ${claim.cause}` });
    this.underWay.add(attempt);
    attempt.ended = this.execute(claim, attempt.log, attempt.signal)
      .then((result) => this.keep(attempt, result))
      .catch((error: unknown) => this.noteBreakdown(attempt, error))
      .finally(() => {
        this.underWay.delete(attempt);
        this.listeners.onEnd();
      });
  }

  /** The attempt that it has, under way or ended, of each trajectory. */
  leases(): Map<number, number> {
    const underWay = [...this.underWay].map(({ claim }) => claim);
    const all = [...this.finished, ...this.broken.map(({ lease }) => lease), ...this.waiting, ...underWay];
    return new Map(all.sort((a, b) => a.attempt - b.attempt).map(({ ordinal, attempt }) => [ordinal, attempt]));
  }

  takeEnded(): Ended {
    const { finished, broken, waiting } = this;
    [this.finished, this.broken, this.waiting] = [[], [], []];
    return { finished, broken, waiting };
  }

  /** The events of long attempts since they were last taken. */
  takeProgress(): EventStretch[] {
    return [...this.underWay].flatMap((attempt) => {
      const { log, claim, storedEvents } = attempt;
      if (log.events.length === storedEvents || log.elapsedMs() < WATCHABLE_AFTER_MS) return [];
      attempt.storedEvents = log.events.length;
      return [{ ordinal: claim.ordinal, attempt: claim.attempt, events: log.events.slice(storedEvents) }];
    });
  }

  /** Stops the attempts whose lease is not among those held. */
  dropExcept(held: ReadonlyMap<number, number>): void {
    for (const { claim, signal } of this.underWay) if (held.get(claim.ordinal) !== claim.attempt) signal.abort(DROPPED);
  }

  /** Stops every attempt, and resolves when their sandboxes are gone. */
  async dropAll(): Promise<void> {
    this.dropExcept(new Map());
    await Promise.all([...this.underWay].map(({ ended }) => ended));
  }

  private keep(attempt: Attempt, result: TrajectoryResult): void {
    const { claim, signal, storedEvents } = attempt;
    if (signal.aborted) return;
    this.listeners.onResult?.(claim, result);
    // Whatever a stray call adds to the log from here on is no part of the result.
    this.underWay.delete(attempt);
    this.finished.push({ result, storedEvents, ...claim });
  }

  private noteBreakdown(attempt: Attempt, error: unknown): void {
    const { claim, signal, log } = attempt;
    if (signal.aborted) return;
    if (error instanceof WaitingError) {
      const { ordinal, attempt: number } = claim;
      this.underWay.delete(attempt);
      const events = error.events.slice(attempt.storedEvents);
      return void this.waiting.push({ ordinal, attempt: number, events, wait: error.wait });
    }
    const cause = messageOf(error);
    if (error instanceof PauseError) return this.listeners.onPause(cause);
    const wouldRecur = error instanceof PermanentError || error instanceof InputError;
    if (!wouldRecur && claim.failures < this.retryLimit) return void this.broken.push({ lease: claim, cause });
    log.add({ type: "error", message: cause });
    const events = log.events.slice();
    this.keep(attempt, {
      status: "failed",
      stopReason: null,
      answer: "",
      reward: null,
      cause,
      durationMs: log.elapsedMs(),
      events,
    });
  }
}
