import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { InputError, messageOf, NotFoundError } from "@/core/errors";
import type { SandboxBackend } from "@/agents/base/sandbox-client";
import { SandboxGoneError, SandboxRequestError } from "@/agents/sandbox/base/sandbox-error";
import { whileConnected } from "@/server/system/while-connected";
import { isLoopback, isServerToken, presentedBy, refuseForeign } from "../access/authentication";
import { type Answer, answerRequest } from "./answer-request";
import { type Capacity, NoRoomError, ServedSandboxes } from "./served-sandboxes";

export interface SandboxServerSetup extends Capacity {
  host: string;
  port: number;
  token: string | undefined;
}

export interface SandboxServer {
  url: string;
  /** Deletes every sandbox. */
  close(): Promise<void>;
}

function statusOf(error: unknown): number {
  if (error instanceof SandboxGoneError || error instanceof NotFoundError) return 404;
  if (error instanceof SandboxRequestError) return 422;
  if (error instanceof NoRoomError) return 429;
  return error instanceof InputError ? 400 : 500;
}

function send(response: ServerResponse, status: number, answer: Answer): void {
  if (answer === undefined) response.writeHead(204).end();
  else if (answer instanceof Uint8Array)
    response.writeHead(status, { "content-type": "application/octet-stream" }).end(answer);
  else response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(answer));
}

export async function startSandboxServer(
  backend: SandboxBackend,
  { host, port, token, ...capacity }: SandboxServerSetup,
): Promise<SandboxServer> {
  if (token === undefined && !isLoopback(host)) {
    throw new InputError(
      `Anyone who reaches ${host} could run commands here. Set ROLLGRAPH_SANDBOX_TOKEN to a long random text first.`,
    );
  }
  const sandboxes = new ServedSandboxes(backend, capacity);
  // Longer than clients keep a connection idle, so that none is closed just as it is used again.
  const server = createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
    const foreign = refuseForeign(request, token !== undefined);
    if (foreign) return send(response, foreign.status, { error: foreign.message });
    const presented = presentedBy(request);
    if (token !== undefined && !(presented && isServerToken(presented, token)))
      return send(response, 401, { error: "Send Authorization: Bearer with the server's token." });
    answerRequest(sandboxes, request, whileConnected(response)).then(
      (answer) => send(response, 200, answer),
      (error: unknown) => send(response, statusOf(error), { error: messageOf(error) }),
    );
  });
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new InputError(`Could not listen on ${host}, port ${port}: ${messageOf(error)}. Choose another with --port.`);
  }
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close();
      server.closeAllConnections();
      await sandboxes.close();
    },
  };
}
