import type { LookupAddress } from "node:dns";
import { readFileSync } from "node:fs";
import { isIPv6, type LookupFunction } from "node:net";
import { rootCertificates } from "node:tls";
import { Agent, type Dispatcher, EnvHttpProxyAgent, Pool } from "undici";
import { type AnySignal, LightSignal } from "../base/light-signal";
import { messageOf } from "../../core/errors";
import { startDeadline } from "../base/attempt-clock";
import { IncomingReply } from "./incoming-reply";
import { type HttpReply, UnreachableError } from "./reply";

export interface HttpRequest {
  url: URL;
  method?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
}

export interface ClientOptions {
  /** A certificate to trust beside the usual ones. */
  ca?: string;
  /** Ignores the proxy variables. */
  direct?: boolean;
  /** How long a server may send nothing. By default, for ever. */
  silenceS?: number;
  /** Connects to these alone, whatever a later lookup of the host's name would give. */
  addresses?: LookupAddress[];
}

export interface SendLimits {
  signal?: AbortSignal;
  timeoutS?: number;
  mostBytes?: number;
}

function proxyIn(variable: string): string {
  const proxy = process.env[variable] || process.env[variable.toUpperCase()] || "";
  return proxy === "" || proxy.includes("://") ? proxy : `http://${proxy}`;
}

/** undici takes `*` only alone, and an IPv6 address only in brackets. */
function exemptHosts(): string {
  const entries = (process.env.no_proxy || process.env.NO_PROXY || "").split(/[\s,]+/);
  return entries.includes("*") ? "*" : entries.map((entry) => (isIPv6(entry) ? `[${entry}]` : entry)).join(",");
}

function originAt(origin: string | URL, { address, family }: LookupAddress): string {
  return Object.assign(new URL(origin), { hostname: family === 6 ? `[${address}]` : address }).origin;
}

/** NO_PROXY is matched against the host's name, and only then is the name replaced by the given addresses. */
function pinnedPools(first: LookupAddress, addresses: LookupAddress[]): Agent.Options["factory"] {
  const lookup: LookupFunction = (_host, { all }, done) =>
    all ? done(null, addresses) : done(null, first.address, first.family);
  // A proxy agent hands over the function that opens its tunnel.
  return (origin, options: Pool.Options) =>
    typeof options.connect === "function"
      ? new Pool(originAt(origin, first), options)
      : new Pool(origin, { ...options, connect: { ...options.connect, lookup } });
}

/**
 * Every outbound request goes through one of these. It follows no redirect, so a key goes only where it was meant to.
 * undici is slow to load: import this file on first use, unless the process is sure to need it.
 */
export class HttpClient {
  readonly usesProxy: boolean;
  private readonly dispatcher: Dispatcher;
  /** A SOCKS proxy is told the request's own origin, which must then be the checked address. */
  private readonly socksAddress: LookupAddress | undefined;

  constructor({ ca, direct, silenceS = 0, addresses = [] }: ClientOptions = {}) {
    const [httpProxy, httpsProxy, [first]] = [proxyIn("http_proxy"), proxyIn("https_proxy"), addresses];
    const extra = process.env.NODE_EXTRA_CA_CERTS;
    // Giving any certificate replaces the usual ones, so they are named again.
    const connect =
      ca === undefined ? {} : { ca: [...rootCertificates, ...(extra ? [readFileSync(extra, "utf8")] : []), ca] };
    const silenceMs = Math.ceil(silenceS * 1000);
    const options = { connect, headersTimeout: silenceMs, bodyTimeout: silenceMs };
    const pools = first && { factory: pinnedPools(first, addresses) };
    this.usesProxy = !direct && httpProxy + httpsProxy !== "";
    this.socksAddress = [httpProxy, httpsProxy].some((proxy) => /^socks/i.test(proxy)) ? first : undefined;
    this.dispatcher = this.usesProxy
      ? new EnvHttpProxyAgent({
          ...options,
          ...pools,
          httpProxy,
          httpsProxy,
          noProxy: exemptHosts(),
          requestTls: connect,
          proxyTls: connect,
          proxyTunnel: first !== undefined,
        })
      : new Agent({ ...options, ...pools });
  }

  /** Resolves when the reply's head has come, for a caller that streams its body. Throws undici's own errors. */
  open({ url, method = "GET", headers, body }: HttpRequest, signal?: AnySignal): Promise<IncomingReply> {
    if (signal?.aborted) return Promise.reject(signal.reason as Error);
    const origin = this.socksAddress ? originAt(url, this.socksAddress) : url.origin;
    const reply = new IncomingReply(signal);
    this.dispatcher.dispatch({ origin, path: url.pathname + url.search, method, headers, body }, reply);
    return reply.head();
  }

  /** The whole reply, whatever its status. */
  async send(request: HttpRequest, { signal, timeoutS, mostBytes = Infinity }: SendLimits = {}): Promise<HttpReply> {
    signal?.throwIfAborted();
    const stop = new LightSignal(signal && [signal]);
    const cancelDeadline = timeoutS === undefined ? undefined : startDeadline(timeoutS, () => stop.abort());
    try {
      const reply = await this.open(request, stop);
      const bytes = await reply.whole(mostBytes);
      if (bytes) return { status: reply.status, header: (name) => [reply.headers[name]].flat()[0], bytes };
    } catch (error) {
      signal?.throwIfAborted();
      const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
      throw new UnreachableError(request.url, stop.aborted ? `no reply within ${timeoutS} s` : cause);
    } finally {
      cancelDeadline?.();
      stop.release();
    }
    throw new Error(`The reply from ${request.url.host} is larger than ${mostBytes / 2 ** 20} MiB.`);
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }
}
