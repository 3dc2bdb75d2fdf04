import { setImmediate as nextTurn } from "node:timers/promises";
import { LightSignal } from "@/agents/base/light-signal";
import { AttemptClock } from "@/agents/base/attempt-clock";
import { LimitError, PermanentError } from "@/core/errors";
import { withFields } from "@/core/json";
import type { ChatMessage, ToolDefinition } from "@/core/messages";
import type { CallOptions, ChatCompletion, ChatRequest, ModelChoice } from "@/core/model";
import type { StopReason } from "@/core/outcomes";
import { checkAttachments, checkMessages, choicesAsked } from "./check-request";
import { ModelCalls } from "./model-calls";
import type { Gateway, OutsideCall } from "../gateway/gateway";
import type { Models } from "./models";
import type { AttemptSetup, RouterAttempt } from "./router";
import { Failures } from "./failures";
import { joinChoices } from "./to-completion";
import { pastSpanLimit, type Span } from "@/core/span";
import type { Limits } from "@/server/store/limits";

const ENDED = "The attempt has ended.";

/** The Router as one attempt sees it. Closing it ends its address and its requests. */
export class Attempt implements RouterAttempt {
  readonly clock = new AttemptClock();
  spans: readonly Span[] = [];
  hasReplied = false;
  modelMap: Record<string, ModelChoice> = {};
  private readonly failures: Failures;
  private readonly modelCalls: ModelCalls;
  /** With the clock's reading when each was made. */
  private readonly underWay = new Set<{ since: number }>();
  /** For requests that bring no signal of their own. */
  private readonly own: LightSignal;
  private longestDroppedMs: number | undefined;
  /** In a fork, each node's latest request as the agent sent it, and as it was recorded. */
  private readonly lastReplayed = new Map<string | undefined, { sent: ChatMessage[]; recorded: ChatMessage[] }>();
  private isClosed = false;
  private address: string | undefined;

  constructor(
    private readonly models: Models,
    private readonly gateway: Gateway,
    private readonly setup: AttemptSetup,
    private readonly limits: Limits,
  ) {
    this.own = new LightSignal([setup.signal]);
    this.failures = new Failures(setup.log);
    this.modelCalls = new ModelCalls(models, setup, this.failures);
  }

  get url(): string {
    return (this.address ??= this.gateway.admit(this.isClosed ? undefined : this));
  }

  get modelName(): string {
    return this.models.main.model.name;
  }

  get stopReason(): StopReason | undefined {
    return this.failures.stopReason;
  }

  get wasRefused(): boolean {
    return this.failures.wasRefused;
  }

  get failure(): Error | undefined {
    return this.failures.failure;
  }

  get isBusy(): boolean {
    return this.underWay.size > 0;
  }

  get unansweredMs(): number | undefined {
    let longest = this.longestDroppedMs;
    for (const { since } of this.underWay) longest = Math.max(longest ?? 0, this.clock.now() - since);
    return longest;
  }

  async complete(request: ChatRequest, options: OutsideCall = {}): Promise<ChatCompletion> {
    const n = choicesAsked(request);
    if (n === 1) return this.completeOne(request, options);
    const whole = { ...options, onText: undefined };
    return joinChoices(await Promise.all(Array.from({ length: n }, () => this.completeOne(request, whole))));
  }

  record(messages: readonly ChatMessage[], options: CallOptions = {}): void {
    if (this.isClosed || messages.length === 0) return;
    checkMessages(messages);
    const { sent = [], recorded = [] } = this.lastReplayed.get(options.node) ?? {};
    const goesOn = sent.length > 0 && sent.every((message, at) => message === messages[at]);
    this.modelCalls.record(goesOn ? [...recorded, ...messages.slice(sent.length)] : messages, options);
  }

  addSpans(spans: readonly Span[]): string[] {
    const all = this.spans.concat(spans);
    const refusal = pastSpanLimit(all, this.limits);
    if (refusal) return spans.map(() => refusal);
    this.spans = all;
    return [];
  }

  warn(warning: string): Promise<void> {
    return this.models.warn(warning);
  }

  countTokens(messages: readonly ChatMessage[], tools?: readonly ToolDefinition[]): Promise<number> {
    return this.modelCalls.countTokens(messages, tools);
  }

  close(): void {
    this.isClosed = true;
    if (this.address) this.gateway.dismiss(this.address);
    this.own.release();
    if (this.isBusy) this.own.abort(new Error(ENDED));
  }

  private async completeOne(sent: ChatRequest, options: OutsideCall): Promise<ChatCompletion> {
    const { node, purpose = "agent" } = options;
    const number = this.failures.begin();
    if (this.isClosed) this.own.abort(this.setup.signal.reason ?? new Error(ENDED));
    const link = options.signal && new LightSignal([this.own, options.signal]);
    const signal = link ?? this.own;
    const underWay = { since: this.clock.now() };
    this.underWay.add(underWay);
    try {
      signal.throwIfAborted();
      checkMessages(sent.messages);
      checkAttachments(sent.messages, this.limits);
      const { request, reply, own } = this.setup.replay?.(sent, options) ?? { request: sent };
      if (request !== sent) this.lastReplayed.set(node, { sent: [...sent.messages], recorded: [...request.messages] });
      const call = withFields(options, { purpose, signal, clock: this.clock, replayed: reply, own });
      const completion = await this.modelCalls.complete(request, call);
      if (purpose === "agent" && (!reply || (own && !own.replayed))) this.hasReplied = true;
      if (purpose === "agent") this.failures.succeed(number, node);
      return completion;
    } catch (thrown) {
      // A judge that runs out of room must not read as the agent meeting its limit.
      const isSideLimit = thrown instanceof LimitError && (purpose === "judge" || purpose === "user");
      const error = isSideLimit
        ? new PermanentError(`The ${purpose}'s request is too long for its model. ${thrown.message}`, { cause: thrown })
        : thrown;
      if (!signal.aborted) this.failures.fail(error, node, purpose);
      // An agent that asks again at once, for ever, must not keep its own time-out from firing.
      await nextTurn();
      throw error;
    } finally {
      link?.release();
      this.underWay.delete(underWay);
      if (signal.aborted)
        this.longestDroppedMs = Math.max(this.longestDroppedMs ?? 0, this.clock.now() - underWay.since);
    }
  }
}
