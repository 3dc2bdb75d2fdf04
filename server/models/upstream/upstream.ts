import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type AnySignal, realSignal, withSignal } from "@/agents/base/light-signal";
import { AttemptClock } from "@/agents/base/attempt-clock";
import { LimitError, PauseError, PermanentError } from "@/core/errors";
import { isRecord } from "@/core/json";
import type { ChatRequest } from "@/core/model";
import type { ProviderCall, ProviderReply } from "@/agents/providers/provider";
import { ProviderError } from "@/agents/providers/provider-error";
import { isOpenAi } from "@/core/connection";
import { roughCounter } from "../messages/count-tokens";
import { normalizeReply } from "../messages/normalize-reply";
import { bearer } from "../providers/dialect";
import { readProviderResult } from "../providers/read-completion";
import type { ResolvedModel } from "./resolve-model";
import { classifyFailure, type FailureKind, replyRoomIn } from "./classify-failure";
import { ConcurrencyWindow } from "./concurrency-window";
import { localClock, Pace, type PaceClock } from "./pace";
import { RetryPolicy, type ServerHealth } from "./retry-policy";
import { Transport } from "./transport";
import { lazyField } from "@/core/lazy-field";

const withSeed = lazyField("seed");
const LONGEST_RETRY_AFTER_MS = 15 * 60_000;
/** No request is this long. Some servers send 2^32 - 1 for "unknown", which would spend every budget and cap. */
const MOST_CREDIBLE_TOKENS = 100_000_000;
const USUAL_REPLY_TOKENS = 256;

export interface UpstreamCall extends Pick<ProviderCall, "recordTokens"> {
  signal: AnySignal;
  seed(): number;
  /** It is stopped for pacing and backoff, and gets back the time of a try that failed. */
  clock?: AttemptClock;
  /** Called before each try, for where that try's text goes. */
  streamTo?: () => (text: string) => void;
}

export interface UpstreamReply extends ProviderReply {
  finishReason: string;
  retries?: number;
  /** Set when the server could only give less than was asked for. */
  maxTokens?: number;
}

/** The errors of a plugin's own SDK are read like ours when they carry a status. */
function asProviderError(error: unknown): ProviderError | undefined {
  if (error instanceof ProviderError) return error;
  if (!(error instanceof Error) || !isRecord(error) || typeof error.status !== "number") return undefined;
  return new ProviderError(error.message, {
    status: error.status,
    code: typeof error.code === "string" ? error.code : undefined,
  });
}

/** One model on one server: paces, retries, and turns refusals into the errors that the runtime acts on. */
export class Upstream {
  readonly address: string;
  readonly transport: Transport;
  /** Set once it has broken off a reply that an outside agent was reading. */
  breaksStreams = false;
  private readonly window = new ConcurrencyWindow();
  private readonly health: ServerHealth = { answers: 0 };
  private readonly requestPace: Pace | undefined;
  private readonly tokenPace: Pace | undefined;
  private longestReply = Infinity;
  /** Once the server has been given up on: the error to repeat, and until when. */
  private down: { error: ProviderError; until: number } | undefined;
  private paused: PauseError | undefined;

  constructor(
    readonly model: ResolvedModel,
    maxReplyBytes: number,
    clock: PaceClock = localClock,
  ) {
    const { base_url, requests_per_minute, tokens_per_minute } = model.connection;
    this.address = base_url ?? `The provider "${model.provider.name}"`;
    this.transport = new Transport(model.connection, maxReplyBytes);
    const key = createHash("sha256").update(`${model.connectionName}\n${this.address}`).digest("hex").slice(0, 24);
    this.requestPace = requests_per_minute ? new Pace(clock, `${key}:requests`, requests_per_minute) : undefined;
    this.tokenPace = tokens_per_minute ? new Pace(clock, `${key}:tokens`, tokens_per_minute) : undefined;
  }

  async complete(request: ChatRequest, call: UpstreamCall): Promise<UpstreamReply> {
    const asked = typeof request.max_tokens === "number" ? request.max_tokens : undefined;
    const policy = new RetryPolicy(this.health, this.model.connection.max_retries);
    const { clock = new AttemptClock() } = call;
    let contextRoom = Infinity;
    let maxTokens = asked;
    const narrows = (error: ProviderError): boolean => {
      const room = replyRoomIn(error);
      if (!room || room.tokens >= (maxTokens ?? Infinity)) return false;
      if (room.ofContext) contextRoom = room.tokens;
      else this.longestReply = room.tokens;
      return true;
    };
    const once = (): Promise<UpstreamReply> => {
      const most = Math.min(asked ?? Infinity, contextRoom, this.longestReply);
      maxTokens = most === Infinity ? undefined : most;
      return this.completeOnce(maxTokens === asked ? request : { ...request, max_tokens: maxTokens }, call, clock);
    };
    const reply = await this.withRetries(once, policy, call.signal, clock, narrows);
    if (reply.finishReason === "length" && maxTokens === contextRoom) reply.finishReason = "context_length";
    if (maxTokens !== asked) reply.maxTokens = maxTokens;
    if (policy.retries > 0) reply.retries = policy.retries;
    return reply;
  }

  postJson(path: string, body: unknown, signal: AnySignal, clock = new AttemptClock()): Promise<unknown> {
    const once = async (): Promise<unknown> => {
      if (this.tokenPace)
        await clock.leaveOut(this.tokenPace.wait(roughCounter.text(JSON.stringify(body)), realSignal(signal)));
      return (await this.transport.send(path, body, bearer(this.model.connection.apiKey), signal)).json();
    };
    return this.withRetries(once, new RetryPolicy(this.health, this.model.connection.max_retries), signal, clock);
  }

  /** Refuses every later request too, so that a paused run sends nothing more. */
  pause(message: string): PauseError {
    return (this.paused ??= new PauseError(message));
  }

  close(): Promise<void> {
    return this.transport.close();
  }

  private async completeOnce(
    request: ChatRequest,
    { signal, recordTokens, seed, streamTo }: UpstreamCall,
    clock: AttemptClock,
  ): Promise<UpstreamReply> {
    const { name, provider, providerOptions, connection } = this.model;
    const expected = this.tokenPace
      ? roughCounter.request(request.messages, request.tools) + Number(request.max_tokens ?? USUAL_REPLY_TOKENS)
      : 0;
    if (this.tokenPace) await clock.leaveOut(this.tokenPace.wait(expected, realSignal(signal)));
    let used = 0;
    try {
      const call: Omit<ProviderCall<unknown>, "seed" | "signal"> = {
        model: name,
        baseUrl: connection.base_url ?? "",
        apiKey: connection.apiKey,
        options: providerOptions,
        // Anthropic may drop a request whose reply takes minutes, unless it is streamed.
        stream: connection.stream ?? (streamTo !== undefined || provider.name === "anthropic"),
        recordTokens,
        onToken: streamTo?.(),
        post: (path, body, headers = {}) => this.transport.send(path, body, headers, signal),
      };
      const result = await provider.complete(
        request,
        withSignal(withSeed(call, seed), () => realSignal(signal)),
      );
      const reply = normalizeReply(readProviderResult(result, this.address), request.messages.length);
      if (reply.usage && reply.usage.inputTokens + reply.usage.outputTokens > MOST_CREDIBLE_TOKENS)
        reply.usage = undefined;
      used = reply.usage ? reply.usage.inputTokens + reply.usage.outputTokens : expected;
      return reply;
    } finally {
      // A correction that is lost only makes the pace less exact, which is no reason to lose the reply.
      void this.tokenPace?.correct(used - expected).catch(() => undefined);
    }
  }

  private async withRetries<Result>(
    once: () => Promise<Result>,
    policy: RetryPolicy,
    signal: AnySignal,
    clock: AttemptClock,
    adapts?: (error: ProviderError) => boolean,
  ): Promise<Result> {
    for (;;) {
      if (this.down && Date.now() < this.down.until) throw this.down.error;
      const ticket = await clock.leaveOut(this.window.enter(signal));
      const before = clock.now();
      let startedAt = 0;
      try {
        if (this.requestPace) await clock.leaveOut(this.requestPace.wait(1, realSignal(signal)));
        startedAt = Date.now();
        if (this.paused) throw this.paused;
        const result = await once();
        this.health.answers++;
        this.health.unreachableSince = undefined;
        this.window.leave(ticket, "answered");
        return result;
      } catch (thrown) {
        const error = signal.aborted ? undefined : asProviderError(thrown);
        const kind = error && classifyFailure(error);
        this.window.leave(ticket, kind === "rate_limit" ? "rate_limited" : "failed");
        if (!error || !kind) throw thrown;
        this.health.unreachableSince = kind === "unreachable" ? (this.health.unreachableSince ?? startedAt) : undefined;
        clock.rewindTo(before);
        if (adapts?.(error)) continue;
        const backoff = sleep(this.delayAfter(error, kind, policy, startedAt), undefined, {
          signal: realSignal(signal),
        });
        await clock.leaveOut(backoff).catch(() => signal.throwIfAborted());
      }
    }
  }

  /** Throws when another try would not help. */
  private delayAfter(error: ProviderError, kind: FailureKind, policy: RetryPolicy, startedAt: number): number {
    const { message, retryAfterMs = 0, status } = error;
    if (kind === "context") throw new LimitError("context_length", message);
    if (kind === "key")
      throw this.pause(`${this.model.connection.apiKey ? "The key was refused" : "A key is needed"}. ${message}`);
    if (kind === "quota") throw this.pause(`The quota is spent. ${message}`);
    if (kind === "refused") {
      const lacksPath =
        status === 404 && URL.parse(this.address)?.pathname === "/" && isOpenAi(this.model.provider.name);
      throw new PermanentError(lacksPath ? `${message} (base_url usually ends in /v1)` : message);
    }
    if (retryAfterMs > LONGEST_RETRY_AFTER_MS)
      throw this.pause(`The provider asks to wait ${Math.round(retryAfterMs / 60_000)} minutes. ${message}`);
    const delay = policy.next(kind, retryAfterMs);
    if (delay !== undefined) return delay;
    // A host that drops packets takes a whole time-out to fail, which each task must not pay again.
    if (kind === "unreachable") this.down = { error, until: Date.now() + (Date.now() - startedAt) };
    throw error;
  }
}
