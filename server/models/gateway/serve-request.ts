import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { InputError, LimitError, messageOf, PauseError, PermanentError } from "@/core/errors";
import { asText, valueAt } from "@/core/json";
import type { ModelChoice } from "@/core/model";
import { redact } from "@/server/system/redact";
import { whileConnected } from "@/server/system/while-connected";
import type { Api, ParsedRequest, Refusal, StreamEvent } from "./api";
import { chatApi } from "./chat-api";
import type { GatewayTarget, OutsideCall } from "./gateway";
import { messagesApi } from "./messages-api";
import { responsesApi } from "./responses-api";

const KEEP_ALIVE_MS = 15_000;

const APIS = new Map<string, Api>([
  ["chat/completions", chatApi],
  ["responses", responsesApi],
  ["messages", messagesApi],
]);

function refusalOf(error: unknown): Refusal {
  const message = redact(messageOf(error));
  // LiteLLM knows a spent context only by OpenAI's words, and would otherwise retry for minutes.
  if (error instanceof LimitError)
    return { status: 400, code: error.code, message: `${message} (This model's maximum context length is reached.)` };
  if (error instanceof PauseError) return { status: 403, code: "run_paused", message };
  if (error instanceof InputError || error instanceof PermanentError)
    return { status: 400, code: "invalid_request", message };
  return { status: 502, code: "provider_failed", message };
}

function sendJson(response: ServerResponse, status: number, body: unknown): void {
  // The Router has done the retrying; the official clients read this header.
  response
    .writeHead(status, { "content-type": "application/json", "x-should-retry": "false" })
    .end(JSON.stringify(body));
}

async function readJson(request: IncomingMessage, maxBytes: number): Promise<unknown> {
  const parts: Buffer[] = [];
  let bytes = 0;
  // The rest of an oversized body is read and dropped, or the client would see a broken pipe and no reason.
  for await (const part of request as AsyncIterable<Buffer>) if ((bytes += part.length) <= maxBytes) parts.push(part);
  if (bytes > maxBytes)
    throw new InputError(
      `The request has more bytes than the limit of ${maxBytes.toLocaleString("en")}. Raise request_bytes in Settings.`,
    );
  try {
    return JSON.parse(Buffer.concat(parts).toString());
  } catch (error) {
    throw new InputError(`The request's body is not JSON: ${messageOf(error)}`);
  }
}

function writeEvent(response: ServerResponse, { name, data }: StreamEvent): void {
  response.write(
    `${name ? `event: ${name}\n` : ""}data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`,
  );
}

/** The very name wins, then the longest pattern. Any other name means the run's model. */
function modelFor(name: string, { modelMap }: GatewayTarget): ModelChoice | undefined {
  if (Object.hasOwn(modelMap, name)) return modelMap[name];
  const [pattern] = Object.keys(modelMap)
    .filter((key) => key.endsWith("*") && name.startsWith(key.slice(0, -1)))
    .sort((a, b) => b.length - a.length);
  return pattern === undefined ? undefined : modelMap[pattern];
}

/** Text goes out as it comes. Calls wait for the whole reply, so that none is run from a try that was broken off. */
async function stream(
  attempt: GatewayTarget,
  parsed: ParsedRequest,
  call: OutsideCall,
  model: string,
  response: ServerResponse,
): Promise<void> {
  const open = (): ServerResponse =>
    response.headersSent
      ? response
      : response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-cache" });
  const head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model };
  const events = parsed.stream(head);
  let sent = "";
  const onText = (text: string): void => {
    for (const event of events.piece(text, sent)) writeEvent(open(), event);
    sent += text;
  };
  const keepAlive = setInterval(() => open().write(": waiting\n\n"), KEEP_ALIVE_MS);
  const whole = await attempt.complete(parsed.request, { ...call, onText }).finally(() => clearInterval(keepAlive));
  for (const event of events.rest({ ...whole, ...head }, sent)) writeEvent(open(), event);
  response.end();
}

export async function serveRequest(
  attempt: GatewayTarget | undefined,
  path: string[],
  request: IncomingMessage,
  response: ServerResponse,
  maxBytes: number,
): Promise<void> {
  // Clients differ in whether they add /v1 to their base URL.
  const route = path.filter((part) => part !== "v1" && part !== "").join("/");
  const api = APIS.get(route.replace(/\/count_tokens$/, ""));
  const refuse = (refusal: Refusal): void => {
    if (!response.headersSent) return sendJson(response, refusal.status, (api ?? chatApi).refusal(refusal));
    writeEvent(response, (api ?? chatApi).refusalEvent(refusal));
    response.end();
  };
  if (!attempt)
    return refuse({
      status: 404,
      code: "unknown_attempt",
      message: "No attempt has this address. An address ends with its attempt.",
    });
  if (route === "traces" && request.method === "POST")
    return (await import("../otlp/serve-otlp")).serveOtlp(request, response, maxBytes, (spans) =>
      attempt.addSpans(spans),
    );
  if (route === "models")
    return sendJson(response, 200, {
      object: "list",
      data: [...new Set([attempt.modelName, ...Object.keys(attempt.modelMap)])]
        .filter((id) => !id.endsWith("*"))
        .map((id) => ({ id, object: "model", created: 0, owned_by: "rollgraph" })),
    });
  if (!api || request.method !== "POST") {
    return refuse({
      status: 404,
      code: "unknown_route",
      message: "POST to /v1/chat/completions, /v1/responses or /v1/messages under this address.",
    });
  }
  try {
    const body = await readJson(request, maxBytes);
    const parsed = api.read(body, attempt);
    const { messages, tools } = parsed.request;
    if (route.endsWith("/count_tokens"))
      return sendJson(response, 200, { input_tokens: await attempt.countTokens(messages, tools) });
    const name = asText(valueAt(body, ["model"]));
    const call = { model: modelFor(name, attempt), signal: whileConnected(response) };
    for (const type of parsed.leftOut ?? [])
      await attempt.warn(
        `The agent's ${type} tool runs only on OpenAI's own servers, so the model was not offered it.`,
      );
    if (parsed.isStream)
      await stream(attempt, parsed, call, call.model === undefined ? attempt.modelName : name, response);
    else sendJson(response, 200, parsed.reply(await attempt.complete(parsed.request, call)));
  } catch (error) {
    refuse(refusalOf(error));
  }
}
