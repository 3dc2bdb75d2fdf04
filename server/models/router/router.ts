import type { AnySignal } from "@/agents/base/light-signal";
import type { AttemptClock } from "@/agents/base/attempt-clock";
import type { Budgets } from "@/agents/base/context";
import type { CallOptions, ChatCompletion, ChatRequest, ModelChoice, ModelClient } from "@/core/model";
import type { StopReason } from "@/core/outcomes";
import type { RunEnvironment } from "@/agents/base/run-environment";
import type { EventLog } from "@/core/event-log";
import type { Store } from "@/server/store/store";
import { Attempt } from "./attempt";
import { Gateway } from "../gateway/gateway";
import type { ModelConfig, Sampling } from "@/core/model-config";
import { readModelDirectory } from "../connections/model-directory";
import { modelOfRun } from "./model-of-run";
import { Models } from "./models";
import type { RequestGate } from "./request-gate";
import { resolveModel } from "../upstream/resolve-model";
import { localClock } from "../upstream/pace";
import type { Span } from "@/core/span";
import type { EventOf } from "@/core/events";

export interface RouterSetup {
  store: Store;
  run: RunEnvironment;
  model: ModelConfig;
  sampling?: Sampling;
  recordTokens?: boolean;
  cache?: boolean;
  /** Where limits on requests and tokens a minute are shared with other workers. By default, REDIS_URL. */
  redisUrl?: string;
  /** Every request to the server of `model` passes it. */
  gate?: RequestGate;
  /** Called after every paid call, for run-wide caps. */
  onSpend?: (tokens: number, cost: number | null) => void;
  /** Called once for each thing that casts doubt on the whole run. */
  onWarning?: (warning: string) => Promise<void>;
}

/** A fork's view of a request: its messages with the edit applied, and the recorded reply while the past is replayed. */
export interface Replayed {
  request: ChatRequest;
  reply?: ChatCompletion;
  /** The reply is the trajectory's own, from before it waited, and keeps the cost and marks of this call. */
  own?: EventOf<"model_call">;
}

export interface AttemptSetup {
  log: EventLog;
  budgets: Budgets;
  rollout: number;
  signal: AnySignal;
  /** When given, the reply's text is streamed to it. */
  onToken?: (text: string, node: string | undefined) => void;
  /** Sees every request first. A reply from it is recorded as `replayed`, at no cost, and counts against budgets. */
  replay?: (request: ChatRequest, options: CallOptions) => Replayed;
}

export interface RouterAttempt extends ModelClient {
  /** The attempt's own address, without `/v1`. */
  readonly url: string;
  /** The first limit that the agent met or that cut a reply short, even if the agent swallowed the error.
   * A context that was refused no longer counts once the same node has had a later request answered. */
  readonly stopReason: StopReason | undefined;
  /** Whether one of those limits reached the agent as an error. */
  readonly wasRefused: boolean;
  /** A PauseError, or the provider's failure of the agent's latest request, even if the agent swallowed it. */
  readonly failure: Error | undefined;
  readonly clock: AttemptClock;
  /** The models that an outside program's own names for them stand for. */
  modelMap: Record<string, ModelChoice>;
  /** What an outside program has sent to the address over OTLP. */
  readonly spans: readonly Span[];
  /** Whether the agent has had a reply. One that a fork replays does not count. */
  readonly hasReplied: boolean;
  /** Whether a request is under way. */
  readonly isBusy: boolean;
  /** The longest that a request, dropped or still under way, has gone unanswered. Undefined when there is none. */
  readonly unansweredMs: number | undefined;
  close(): void;
}

export interface Router {
  openAttempt(setup: AttemptSetup): RouterAttempt;
  /** The same Router with another main model. Closing it leaves this one open. */
  withModel(model: ModelConfig): Promise<Router>;
  close(): Promise<void>;
}

export async function createRouter(setup: RouterSetup): Promise<Router> {
  const directory = await readModelDirectory(setup.store);
  const main = await resolveModel(directory, setup.run, setup.model);
  modelOfRun.set(setup.run, setup.model);
  const redisUrl = setup.redisUrl ?? process.env.REDIS_URL;
  const clock = redisUrl ? (await import("../upstream/redis-clock")).redisClock(redisUrl) : localClock;
  const gateway = await Gateway.start(directory.maxReplyBytes);

  async function withModel(model: ModelConfig): Promise<Router> {
    // It may name a connection that was made after the run began.
    const current = await readModelDirectory(setup.store);
    return routerOf(new Models({ ...setup, model }, current, clock, await resolveModel(current, setup.run, model)));
  }
  const routerOf = (models: Models): Router => ({
    openAttempt: (attempt) => new Attempt(models, gateway, attempt, directory.limits),
    withModel,
    close: () => models.close(),
  });

  const own = routerOf(new Models(setup, directory, clock, main));
  return {
    ...own,
    async close() {
      gateway.close();
      await own.close();
      await clock.close();
    },
  };
}
