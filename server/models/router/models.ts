import { createHash } from "node:crypto";
import type { AnySignal } from "@/agents/base/light-signal";
import type { AttemptClock } from "@/agents/base/attempt-clock";
import { messageOf, PermanentError } from "@/core/errors";
import { stableJson, withFields } from "@/core/json";
import type { CallPurpose, ChatCompletion, ChatRequest, ModelChoice } from "@/core/model";
import type { EventOf } from "@/core/events";
import { costOf, type ProviderUsage } from "@/core/price";
import { redactJson } from "@/server/system/redact";
import { readCachedReply, writeCachedReply } from "@/server/store/cached-replies";
import { type Draw, seedFor } from "../messages/apply-sampling";
import { loadTokenCounter } from "../messages/count-tokens";
import type { Sampling } from "@/core/model-config";
import { configOfChoice, type ModelDirectory } from "../connections/model-directory";
import { listedCost } from "../connections/listed-prices";
import { snapshot } from "../recorder/recorder";
import { type ResolvedModel, resolveModel } from "../upstream/resolve-model";
import type { RouterSetup } from "./router";
import type { TokenStream } from "./token-stream";
import type { PaceClock } from "../upstream/pace";
import { Upstream, type UpstreamReply } from "../upstream/upstream";

export interface Question {
  purpose: CallPurpose;
  /** A fork's recorded reply. */
  replayed: ChatCompletion | undefined;
  drawn(): Draw;
  stream: Pick<TokenStream, "nextTry"> | undefined;
  signal: AnySignal;
  clock: AttemptClock;
}

export interface ModelReply extends Omit<UpstreamReply, "cost"> {
  usage: ProviderUsage;
  cost: number | null;
  marks: Pick<EventOf<"model_call">, "estimated" | "simulated" | "replayed" | "retries" | "tokens">;
}

function replyIn({ choices: [choice], usage }: ChatCompletion): UpstreamReply {
  return {
    message: snapshot(choice.message),
    finishReason: choice.finish_reason,
    usage: { inputTokens: usage.prompt_tokens, outputTokens: usage.completion_tokens },
  };
}

async function estimateUsage(
  { messages, tools, max_tokens }: ChatRequest,
  reply: UpstreamReply,
): Promise<ProviderUsage> {
  const counter = await loadTokenCounter();
  // A reply that was cut short has used all that it was given.
  const given = reply.finishReason === "length" ? (reply.maxTokens ?? max_tokens) : undefined;
  return {
    inputTokens: counter.request(messages, tools),
    outputTokens: typeof given === "number" ? given : counter.content(reply.message),
  };
}

/** The user's own price wins, and what a service says that it charged wins over a list. */
async function costOfCall(
  { price, listedPrice }: ResolvedModel,
  request: ChatRequest,
  { cost }: UpstreamReply,
  usage: ProviderUsage,
): Promise<number | null> {
  if (price) return costOf(price, usage);
  return cost ?? (listedPrice ? listedCost(listedPrice, usage, request.service_tier) : null);
}

/** The models of one run, and where their answers come from: a fork's past, the cache, or the provider. */
export class Models {
  readonly main: Upstream;
  private readonly others = new Map<string, Promise<Upstream>>();
  private readonly warnings = new Set<string>();

  constructor(
    private readonly setup: RouterSetup,
    private readonly directory: ModelDirectory,
    private readonly clock: PaceClock,
    main: ResolvedModel,
  ) {
    this.main = new Upstream(main, directory.maxReplyBytes, clock);
  }

  named(choice: ModelChoice): Promise<Upstream> {
    const key = stableJson(choice);
    let upstream = this.others.get(key);
    if (!upstream) this.others.set(key, (upstream = this.open(choice)));
    return upstream;
  }

  /** A judge or a simulated user is not what the run measures, and `extra_body` is meant for the run's own server. */
  samplingFor(upstream: Upstream, purpose: CallPurpose): Sampling {
    const { sampling = {} } = this.setup;
    if (purpose === "judge" || purpose === "user") return {};
    return upstream.address === this.main.address ? sampling : { ...sampling, extra_body: undefined };
  }

  needsDraw(upstream: Upstream): boolean {
    return this.setup.cache === true || upstream.model.provider.simulated;
  }

  async answer(upstream: Upstream, request: ChatRequest, question: Question): Promise<ModelReply> {
    const { store, cache, onSpend } = this.setup;
    const { provider } = upstream.model;
    const recordTokens = this.setup.recordTokens === true && question.purpose === "agent";
    const key =
      cache && !question.replayed ? this.cacheKey(upstream, request, question.drawn(), recordTokens) : undefined;
    const cached = key === undefined ? undefined : await readCachedReply(store, key);
    const known = question.replayed
      ? replyIn(question.replayed)
      : cached === undefined
        ? undefined
        : (JSON.parse(cached) as UpstreamReply);
    const seed = (): number => (typeof request.seed === "number" ? request.seed : seedFor(0, question.drawn()));
    const { signal, clock } = question;
    const send = (): Promise<UpstreamReply> =>
      upstream.complete(request, { signal, clock, recordTokens, seed, streamTo: question.stream?.nextTry });
    const gate = upstream.address === this.main.address ? this.setup.gate : undefined;
    const reply = known ?? (await (gate ? gate.pass(send, signal, clock) : send()));
    const usage = reply.usage ?? (await estimateUsage(request, reply));
    const cost = known ? 0 : await costOfCall(upstream.model, request, reply, usage);
    if (!known) {
      onSpend?.(usage.inputTokens + usage.outputTokens, cost);
      if (recordTokens && !reply.tokens && usage.outputTokens > 0) {
        throw upstream.pause(
          `record_tokens is on, but ${upstream.address} sent no logprobs or token ids. Use vLLM, SGLang or llama.cpp, or turn it off.`,
        );
      }
      if (key !== undefined)
        await writeCachedReply(store, key, JSON.stringify(redactJson({ ...reply, retries: undefined })));
    }
    if (reply.warning) await this.warn(reply.warning);
    const marks: ModelReply["marks"] = {};
    if (!reply.usage) marks.estimated = true;
    if (provider.simulated) marks.simulated = true;
    if (known) marks.replayed = true;
    if (reply.retries) marks.retries = reply.retries;
    if (reply.tokens) marks.tokens = reply.tokens;
    return withFields(reply, { usage, cost, marks });
  }

  /** Tells the run, once. */
  async warn(warning: string): Promise<void> {
    if (this.warnings.has(warning)) return;
    this.warnings.add(warning);
    await this.setup.onWarning?.(warning);
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.main, ...this.others.values()].map(async (upstream) => (await upstream).close()));
  }

  private async open(choice: ModelChoice): Promise<Upstream> {
    const { directory, setup } = this;
    try {
      return new Upstream(
        await resolveModel(directory, setup.run, configOfChoice(directory, choice, setup.model)),
        directory.maxReplyBytes,
        this.clock,
      );
    } catch (error) {
      throw new PermanentError(messageOf(error), { cause: error });
    }
  }

  /** Headers and query can choose a gateway's model, so they count. `max_tokens` is the one that budgets left. */
  private cacheKey({ model }: Upstream, request: ChatRequest, draw: Draw, recordTokens: boolean): string {
    const { base_url, options, headers, query } = model.connection;
    const parts = [model.provider.name, base_url, options, headers, query, draw, request.max_tokens, recordTokens];
    return createHash("sha256").update(stableJson(parts)).digest("hex");
  }
}
