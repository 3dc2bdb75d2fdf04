import type { ServerResponse } from "node:http";
import { InputError, messageOf, NotFoundError } from "@/core/errors";
import { parseInput } from "@/core/parse-input";
import { newId } from "@/server/system/ids";
import { resolveSavedAgent } from "@/server/library/resolve-saved-agent";
import { listModels } from "@/server/runs/serving/list-models";
import {
  AgentFailure,
  chatRequestSchema,
  readReply,
  serveChat,
  type ServedReply,
  UnknownReplyError,
} from "@/server/runs/serving/serve-chat";
import { readLimits } from "@/server/store/limits";
import type { Refusal } from "@/server/models/gateway/api";
import { openAiError } from "@/server/models/gateway/chat-api";
import { redact } from "@/server/system/redact";
import { whileConnected } from "@/server/system/while-connected";
import { readJsonBody } from "../base/request-body";
import type { HttpCall, Route } from "../base/route";

// Proxies drop a connection that is silent for long, as one is while early nodes work.
const KEEP_ALIVE_MS = 15_000;

function sendEvent(response: ServerResponse, data: unknown): void {
  if (!response.headersSent)
    response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-cache" });
  response.write(`data: ${JSON.stringify(data)}\n\n`);
}

function refusalFor(error: unknown): Refusal {
  const message = redact(messageOf(error));
  if (error instanceof UnknownReplyError) return { status: 404, code: "reply_not_found", message };
  if (error instanceof NotFoundError) return { status: 404, code: "model_not_found", message };
  if (error instanceof InputError) return { status: 400, code: "invalid_request", message };
  return error instanceof AgentFailure
    ? { status: 502, code: "agent_failed", message }
    : { status: 500, code: "server_error", message };
}

/** Answers failures in the form that OpenAI clients read. */
function openAiRoute(method: Route["method"], path: string, handle: (call: HttpCall) => Promise<unknown>): Route {
  return {
    method,
    path,
    role: method === "GET" ? "viewer" : "member",
    scope: "agents",
    handle: (call) =>
      handle(call).catch((error: unknown) => {
        const [{ response }, refusal] = [call, refusalFor(error)];
        // The Router has retried already, and a client's retry would run the agent's tools again.
        if (!response.headersSent) {
          response.writeHead(refusal.status, { "content-type": "application/json", "x-should-retry": "false" });
          return response.end(JSON.stringify(openAiError(refusal)));
        }
        sendEvent(response, openAiError(refusal));
        return response.end();
      }),
  };
}

function completionOf({ answer, finish_reason, usage, rollgraph }: ServedReply): object {
  const choices = [{ index: 0, message: { role: "assistant", content: answer }, finish_reason }];
  return { object: "chat.completion", choices, usage, rollgraph };
}

async function complete({ request, response, services }: HttpCall): Promise<unknown> {
  const body = parseInput(chatRequestSchema, await readJsonBody(request, await readLimits(services.store)));
  const saved = await resolveSavedAgent(services.store, body.model);
  const head = { id: `chatcmpl-${newId(24)}`, created: Math.floor(Date.now() / 1000), model: saved.label };
  const sendChunk = (fields: object): void =>
    sendEvent(response, { ...head, object: "chat.completion.chunk", ...fields });
  function sendDelta(delta: object | undefined): void {
    if (!response.headersSent)
      sendChunk({ choices: [{ index: 0, delta: { role: "assistant", content: "" }, finish_reason: null }] });
    if (delta) sendChunk({ choices: [{ index: 0, delta, finish_reason: null }] });
  }

  const keepAlive = setInterval(() => response.headersSent && response.write(": working\n\n"), KEEP_ALIVE_MS);
  const answering = serveChat(services, saved, body, { onDelta: sendDelta, signal: whileConnected(response) });
  const reply = await answering.finally(() => clearInterval(keepAlive));
  if (!body.stream) return { ...head, ...completionOf(reply) };
  const { rest, finish_reason, usage, rollgraph } = reply;
  sendDelta(rest);
  sendChunk({ choices: [{ index: 0, delta: {}, finish_reason }], rollgraph });
  if (body.stream_options?.include_usage) sendChunk({ choices: [], usage });
  return response.end("data: [DONE]\n\n");
}

export const servedAgentRoutes: Route[] = [
  openAiRoute("POST", "/v1/chat/completions", complete),
  openAiRoute("GET", "/v1/chat/completions/:id", async ({ services, params: { id = "" } }) => {
    const reply = await readReply(services.store, id);
    return { id, created: Math.floor(Date.now() / 1000), model: reply.model, ...completionOf(reply) };
  }),
  openAiRoute("GET", "/v1/models", async ({ services }) => ({
    object: "list",
    data: await listModels(services.store),
  })),
  openAiRoute("GET", "/v1/models/:id", async ({ services: { store }, params }) => {
    const { label } = await resolveSavedAgent(store, params.id ?? "");
    return (await listModels(store)).find(({ id }) => id === label);
  }),
];
