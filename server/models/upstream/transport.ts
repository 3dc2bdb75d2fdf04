import { createParser } from "eventsource-parser";
import type { AnySignal } from "@/agents/base/light-signal";
import { HttpClient } from "@/agents/http/client";
import { messageOf, PermanentError } from "@/core/errors";
import { isRecord, parseJson, parseJsonOrKeep } from "@/core/json";
import type { ProviderResponse } from "@/agents/providers/provider";
import { ProviderError } from "@/agents/providers/provider-error";
import type { OpenConnection } from "@/core/connection";
import { excerpt, refusalIn } from "../providers/read-refusal";
import { BurstLimiter } from "./burst-limiter";

const DEFAULT_TIMEOUT_S = 600;
const UNREACHABLE =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|EADDRNOTAVAIL|UND_ERR_CONNECT_TIMEOUT)$/;
const UNTRUSTED = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/;

interface Place {
  path: string;
  url: URL;
  /** Without the query, which may hold a key. */
  address: string;
}

/** Requests to one model server, with its failures put in the Router's terms. */
export class Transport {
  private readonly client: HttpClient;
  private readonly search: string;
  private readonly timeoutS: number;
  private readonly replies = new BurstLimiter();
  private latest: Place | undefined;

  constructor(
    private readonly connection: OpenConnection,
    private readonly maxReplyBytes: number,
  ) {
    this.search = new URLSearchParams(connection.query).toString();
    this.timeoutS = connection.timeout_s ?? DEFAULT_TIMEOUT_S;
    this.client = new HttpClient({ ca: connection.ca, silenceS: this.timeoutS });
  }

  /** A GET when there is no body. */
  async send(
    path: string,
    body: unknown,
    providerHeaders: Record<string, string>,
    signal: AnySignal,
  ): Promise<ProviderResponse> {
    if (this.latest?.path !== path) this.latest = this.locate(path);
    const { url, address } = this.latest;
    const broke = (error: unknown): never => {
      throw signal.aborted ? signal.reason : this.explain(address, error);
    };
    const [method, json] = body === undefined ? ["GET"] : ["POST", toJson(body)];
    const request = { url, method, headers: this.headersWith(providerHeaders), body: json };
    const response = await this.client.open(request, signal).catch(broke);
    await this.replies.pass();
    const { status, headers } = response;
    const readText = (): Promise<string> =>
      response.whole(this.maxReplyBytes).then((bytes) => bytes?.toString() ?? this.refuseLength(address), broke);
    if (status < 300) {
      const isStream = String(headers["content-type"]).includes("event-stream");
      let read: Promise<string> | undefined;
      const text = (): Promise<string> => (read ??= readText());
      return {
        isStream,
        json: async () => parseReply(address, await text()),
        text,
        events: () => readEvents(address, this.limited(address, response.chunks(), broke)),
      };
    }
    const text = await readText();
    if (status >= 400) throw refusalIn(address, status, parseJsonOrKeep(text), headers);
    const target = URL.parse(String(headers.location), address);
    throw new PermanentError(
      `${address} redirects to ${target ? target.origin + target.pathname : "another address"}. Redirects are not followed: correct base_url.`,
    );
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private locate(path: string): Place {
    const url = URL.parse((this.connection.base_url ?? "") + path);
    if (!url || !this.connection.base_url) throw new PermanentError("model.base_url: is required by this provider.");
    if (this.search) url.search += (url.search && "&") + this.search;
    return { path, url, address: url.origin + url.pathname };
  }

  private headersWith(providerHeaders: Record<string, string>): Record<string, string> {
    const { apiKey, key_header, headers: own } = this.connection;
    const headers: Record<string, string> = { "content-type": "application/json", "user-agent": "rollgraph" };
    for (const [name, value] of Object.entries(providerHeaders)) {
      if (!(key_header && apiKey && value.includes(apiKey))) headers[name.toLowerCase()] = value;
    }
    if (key_header && apiKey)
      headers[key_header.toLowerCase()] = /^authorization$/i.test(key_header) ? `Bearer ${apiKey}` : apiKey;
    for (const [name, value] of Object.entries(own ?? {})) headers[name.toLowerCase()] = value;
    return headers;
  }

  private async *limited(
    address: string,
    body: AsyncIterable<Buffer>,
    broke: (error: unknown) => never,
  ): AsyncGenerator<Buffer> {
    let bytes = 0;
    try {
      for await (const chunk of body) {
        if ((bytes += chunk.length) > this.maxReplyBytes) break;
        yield chunk;
      }
    } catch (error) {
      broke(error);
    }
    if (bytes > this.maxReplyBytes) this.refuseLength(address);
  }

  private refuseLength(address: string): never {
    throw new PermanentError(
      `${address} sent more bytes than the limit of ${this.maxReplyBytes.toLocaleString("en")}. Raise request_bytes in Settings.`,
    );
  }

  private explain(address: string, error: unknown): Error {
    const code = isRecord(error) && typeof error.code === "string" ? error.code : "";
    const cause = excerpt(error instanceof AggregateError ? code : messageOf(error));
    if (UNREACHABLE.test(code) || /^Proxy response/.test(cause)) {
      const advice = this.client.usesProxy
        ? "Check base_url, and HTTPS_PROXY, HTTP_PROXY and NO_PROXY."
        : "Check that the server is running and that base_url is right.";
      return new ProviderError(`Cannot reach ${address} (${cause}). ${advice}`, { code: "unreachable" });
    }
    if (UNTRUSTED.test(code))
      return new PermanentError(
        `The certificate of ${address} is not trusted (${cause}). Give your CA in ca_file, the connection, or NODE_EXTRA_CA_CERTS.`,
      );
    if (code === "UND_ERR_INVALID_ARG" || code.startsWith("ERR_SSL_WRONG"))
      return new PermanentError(`Cannot send a request to ${address} (${cause}).`);
    if (/^UND_ERR_(HEADERS|BODY)_TIMEOUT$/.test(code))
      return new ProviderError(
        `${address} sent nothing for ${this.timeoutS} s. If it is only slow, raise the model's timeout_s.`,
        { code: "timeout" },
      );
    return new ProviderError(`The connection to ${address} broke (${cause}).`);
  }
}

/** Text that was cut inside an emoji holds half a character, for which servers refuse the whole request. */
function toJson(body: unknown): string {
  const json = JSON.stringify(body);
  if (!json.includes("\\ud")) return json;
  return JSON.stringify(body, (_key: string, value: unknown) =>
    typeof value === "string" ? value.toWellFormed() : value,
  );
}

function parseReply(address: string, text: string): unknown {
  const value = parseJson(text);
  if (value === undefined)
    throw new ProviderError(`${address} did not answer with JSON: ${excerpt(text) || "(nothing)"}`);
  if (isRecord(value) && (value.error || value.object === "error")) throw refusalIn(address, 200, value);
  return value;
}

async function* readEvents(address: string, chunks: AsyncIterable<Buffer>): AsyncGenerator<unknown> {
  const decoder = new TextDecoder();
  const ready: string[] = [];
  const parser = createParser({
    onEvent: ({ data }) => void (data.trim() !== "" && data.trim() !== "[DONE]" && ready.push(data)),
  });
  for await (const chunk of chunks) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    for (const data of ready.splice(0)) yield parseReply(address, data);
  }
  // Some servers leave the blank line off their last event.
  parser.feed("\n\n");
  for (const data of ready) yield parseReply(address, data);
}
