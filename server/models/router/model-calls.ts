import { hash } from "node:crypto";
import type { AnySignal } from "@/agents/base/light-signal";
import type { AttemptClock } from "@/agents/base/attempt-clock";
import { ProviderError } from "@/agents/providers/provider-error";
import { messageOf, PermanentError } from "@/core/errors";
import { withFields } from "@/core/json";
import { type ChatMessage, namingCarried, textOf, type ToolDefinition } from "@/core/messages";
import type { CallOptions, CallPurpose, ChatCompletion, ChatRequest } from "@/core/model";
import type { StopReason } from "@/core/outcomes";
import { TokenRecordWriter } from "@/core/token-records";
import { applySampling, type Draw, type Parameters, seedFor } from "../messages/apply-sampling";
import { Budget, type Grant } from "./budget";
import { contextSize, lostPrompt, measure, measuredResults } from "./context-size";
import { loadTokenCounter } from "../messages/count-tokens";
import { withAcceptedToolNames } from "../messages/tool-names";
import type { ModelReply, Models } from "./models";
import type { Segment } from "../recorder/plan-segment";
import { type Placed, Recorder } from "../recorder/recorder";
import type { OutsideCall } from "../gateway/gateway";
import type { Upstream } from "../upstream/upstream";
import type { AttemptSetup } from "./router";
import type { Failures } from "./failures";
import { toCompletion } from "./to-completion";
import { OutsideStream, TokenStream } from "./token-stream";
import type { EventOf } from "@/core/events";

export interface Call extends Omit<OutsideCall, "signal"> {
  purpose: CallPurpose;
  signal: AnySignal;
  clock: AttemptClock;
  /** A fork's recorded reply. */
  replayed?: ChatCompletion;
  /** The call that paid for `replayed`, if this same trajectory made it. */
  own?: EventOf<"model_call">;
}

// A reply that is cut inside a tool call may be reported without that call's tokens.
const UNREPORTED_TOKENS = 1024;

/** The limit that cut a reply short. One that ends at the request's or the server's own length has met none. */
function limitThatCut({ finishReason, maxTokens, usage }: ModelReply, grant: Grant): StopReason | undefined {
  if (finishReason === "context_length") return finishReason;
  if (finishReason === "content_filter") return "filtered";
  if (finishReason !== "length" || maxTokens !== undefined) return undefined;
  const endedEarly = usage.outputTokens > 0 && usage.outputTokens + UNREPORTED_TOKENS < (grant.maxTokens ?? 0);
  return endedEarly ? undefined : grant.limit;
}

function asPaidFor(answer: ModelReply, own: EventOf<"model_call">): ModelReply {
  const { cost, estimated, simulated, replayed, retries, tokens } = own;
  return { ...answer, cost, marks: { estimated, simulated, replayed, retries, tokens } };
}

/** Servers word that refusal in too many ways to list. llama.cpp gives it as a 500. */
const mayRefuseAttachments = (error: unknown): boolean =>
  error instanceof PermanentError || (error instanceof ProviderError && /image input/i.test(error.message));

/** The way of each of an attempt's requests: recorded, sampled, budgeted, answered, and its answer recorded. */
export class ModelCalls {
  private readonly recorder: Recorder;
  private readonly budget: Budget;
  private readonly tokenRecords = new TokenRecordWriter();
  private readonly repeats = new Map<string, number>();
  private readonly uncountedResults: ChatMessage[] = [];
  private hasLostPrompt = false;

  constructor(
    private readonly models: Models,
    private readonly setup: AttemptSetup,
    private readonly failures: Failures,
  ) {
    this.recorder = new Recorder(setup.log);
    this.budget = new Budget(setup.budgets);
  }

  /** Nothing is awaited before the segment and the turn are taken, so that parallel requests get them in order. */
  async complete(request: ChatRequest, call: Call): Promise<ChatCompletion> {
    const { budget, models } = this;
    const { node, purpose, signal, clock, replayed } = call;
    const isTurn = purpose === "agent";
    const segment = this.noteResults(this.recorder.place(request.messages, node, purpose));
    const messages = segment.entries.map((entry) => entry.message);
    if (isTurn) budget.takeTurn();
    segment.isBusy = true;
    let grant: Grant | undefined;
    let answer: ModelReply | undefined;
    try {
      const upstream = call.model === undefined ? models.main : await models.named(call.model);
      const model = upstream.model.name;
      const parameters = applySampling(request, models.samplingFor(upstream, purpose));
      let draw =
        parameters.seed !== undefined || models.needsDraw(upstream)
          ? this.drawOf(model, messages, parameters)
          : undefined;
      const drawn = (): Draw => (draw ??= this.drawOf(model, messages, parameters));
      if (typeof parameters.seed === "number") parameters.seed = seedFor(parameters.seed, drawn());

      const resultTokens = isTurn && this.uncountedResults.length > 0 ? await this.countResults() : 0;
      if (isTurn) {
        const context = budget.countsContext ? await contextSize(segment, messages, parameters.tools) : 0;
        grant = await budget.grant(context, parameters.max_tokens);
        if (grant.limit) parameters.max_tokens = grant.maxTokens;
      }

      const { onToken } = this.setup;
      const shown = isTurn && onToken ? new TokenStream((text) => onToken(text, node)) : undefined;
      const stream = call.onText && !upstream.breaksStreams ? new OutsideStream(call.onText, upstream, shown) : shown;
      const startedAt = performance.now();
      const ask = async (sent: ChatMessage[]): Promise<ModelReply> => {
        const named = withAcceptedToolNames(withFields(parameters, { messages: sent }));
        const reply = await models.answer(upstream, named.request, { purpose, replayed, drawn, stream, signal, clock });
        reply.message = named.restore(reply.message);
        return reply;
      };
      answer = await ask(messages).catch(async (error: unknown) => {
        const asText = mayRefuseAttachments(error) ? namingCarried(request.messages) : undefined;
        if (!asText) throw error;
        const reply = await ask(asText);
        const title = `${model} refused the images or PDFs of a tool, of another node or of the work to judge, so it was sent only their names.`;
        this.setup.log.add({ type: "note", kind: "warning", title, data: { refusal: messageOf(error) }, node });
        await models.warn(title);
        return reply;
      });
      signal.throwIfAborted();
      stream?.finish(textOf(answer.message));
      if (call.own) {
        answer = asPaidFor(answer, call.own);
        this.setup.log.forwardTo(call.own.at);
      }

      if (resultTokens > 0) budget.spend((measuredResults(segment, messages, answer) ?? resultTokens) - resultTokens);
      const completion = toCompletion(model, answer);
      this.recordAnswer(segment, parameters, answer, completion, call.own?.latency_ms ?? performance.now() - startedAt);
      await this.warnOfLostPrompt(upstream, messages, answer, node);
      // An empty turn of the simulated user would be scored against the agent.
      if (purpose === "user" && answer.finishReason === "content_filter")
        throw new PermanentError("The provider refused or filtered the simulated user's reply.");
      const limit = grant && limitThatCut(answer, grant);
      if (limit) this.failures.cutShort(limit, answer.usage.outputTokens, node);
      return completion;
    } finally {
      segment.isBusy = false;
      if (grant) budget.settle(grant, answer?.usage.outputTokens ?? 0);
      if (isTurn && !answer) budget.returnTurn();
    }
  }

  record(messages: readonly ChatMessage[], { node, purpose = "agent" }: CallOptions): void {
    const placed = this.recorder.placeTail(messages, node, purpose);
    if (placed) this.noteResults(placed);
  }

  countTokens(messages: readonly ChatMessage[], tools: readonly ToolDefinition[] | undefined): Promise<number> {
    return contextSize(
      this.recorder.continued(messages, ({ purpose }) => purpose === "agent"),
      messages,
      tools,
    );
  }

  private recordAnswer(
    segment: Segment,
    parameters: Parameters,
    answer: ModelReply,
    { model, choices }: ChatCompletion,
    ms: number,
  ): void {
    const { length } = segment.entries;
    const { log } = this.setup;
    const { tokens } = answer.marks;
    const max_tokens = answer.maxTokens ?? parameters.max_tokens;
    const parameters_seq = this.recorder.addParameters(withFields(parameters, { max_tokens }));
    const reply_seq = this.recorder.addReply(segment, answer.message);
    log.add({
      type: "model_call",
      node: segment.node,
      segment: segment.id,
      length,
      parameters_seq,
      reply_seq,
      purpose: segment.purpose,
      model,
      finish_reason: choices[0].finish_reason,
      input_tokens: answer.usage.inputTokens,
      output_tokens: answer.usage.outputTokens,
      latency_ms: Math.round(ms),
      cost: answer.cost,
      ...answer.marks,
      ...(tokens && { tokens: this.tokenRecords.shorten(log.events.length, tokens) }),
    });
    segment.measured = measure(length + 1, answer);
  }

  private async warnOfLostPrompt(
    { model }: Upstream,
    messages: ChatMessage[],
    answer: ModelReply,
    node: string | undefined,
  ): Promise<void> {
    if (this.hasLostPrompt || !(await lostPrompt(messages, answer))) return;
    this.hasLostPrompt = true;
    const title = `The server of ${model.name} read far fewer tokens than it was sent, so it may be dropping the oldest messages. For Ollama, raise OLLAMA_CONTEXT_LENGTH.`;
    this.setup.log.add({
      type: "note",
      kind: "warning",
      title,
      data: { input_tokens: answer.usage.inputTokens },
      node,
    });
    await this.models.warn(title);
  }

  private drawOf(model: string, messages: ChatMessage[], parameters: Parameters): Draw {
    const digest = hash("sha256", JSON.stringify([model, messages, parameters]), "base64url");
    const repeat = this.repeats.get(digest) ?? 0;
    this.repeats.set(digest, repeat + 1);
    return { digest, rollout: this.setup.rollout, repeat };
  }

  private noteResults({ segment, fresh }: Placed): Segment {
    if (this.budget.countsResponse && segment.purpose === "agent") {
      for (const message of fresh) if (message.role === "tool") this.uncountedResults.push(message);
    }
    return segment;
  }

  private async countResults(): Promise<number> {
    const results = this.uncountedResults.splice(0);
    const counter = await loadTokenCounter();
    const tokens = results.reduce((sum, result) => sum + counter.content(result), 0);
    this.budget.spend(tokens);
    return tokens;
  }
}
