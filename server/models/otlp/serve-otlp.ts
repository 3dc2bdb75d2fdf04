import type { IncomingMessage, ServerResponse } from "node:http";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { InputError, messageOf } from "@/core/errors";
import type { Span } from "@/core/span";
import { readBody } from "@/server/system/read-body";
import { redact } from "@/server/system/redact";
import { decodeOtlp, encodeOtlp, type OtlpMessage } from "./otlp-messages";
import { readSpans } from "./read-spans";

const [PROTOBUF, JSON_TYPE] = ["application/x-protobuf", "application/json"];
/** gRPC's codes, which OTLP's error body uses. */
const [INVALID_ARGUMENT, UNAVAILABLE] = [3, 14];
const FAULTS_NAMED = 3;

/** Keeps spans, and returns a reason for each one that it would not. */
export type SpanSink = (spans: Span[]) => Promise<string[]> | string[];

class RefusedRequest extends InputError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

async function readUnzipped(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const tooLarge = (): RefusedRequest =>
    new RefusedRequest(
      413,
      `The request has more bytes than the limit of ${maxBytes.toLocaleString("en")}. Send smaller batches, or raise request_bytes in Settings.`,
    );
  const encoding = request.headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (encoding !== "identity" && encoding !== "gzip")
    throw new RefusedRequest(415, `Content-Encoding must be gzip or absent, not ${encoding}.`);
  const body = await readBody(request, (bytes) => {
    if (bytes > maxBytes) throw tooLarge();
  });
  if (encoding === "identity") return body;
  return promisify(gunzip)(body, { maxOutputLength: maxBytes }).catch((error: unknown) => {
    throw error instanceof RangeError ? tooLarge() : new InputError(`The body is not gzip: ${messageOf(error)}`);
  });
}

function decode(body: Buffer, isJson: boolean): unknown {
  try {
    return isJson ? JSON.parse(new TextDecoder().decode(body)) : decodeOtlp("Request", body);
  } catch (error) {
    throw new InputError(`The body is not OTLP in ${isJson ? "JSON" : "protobuf"}: ${messageOf(error)}`);
  }
}

/** Answers one export of OTLP over HTTP, in the encoding that it came in. Success is sent once `keep` has returned. */
export async function serveOtlp(
  request: IncomingMessage,
  response: ServerResponse,
  maxBytes: number,
  keep: SpanSink,
): Promise<void> {
  const type = request.headers["content-type"]?.split(";")[0]?.trim().toLowerCase();
  const isJson = type !== PROTOBUF;
  function send(status: number, name: OtlpMessage, message: object, headers = {}): void {
    response.writeHead(status, { "content-type": isJson ? JSON_TYPE : PROTOBUF, ...headers });
    response.end(isJson ? JSON.stringify(message) : encodeOtlp(name, message));
  }
  try {
    if (type !== PROTOBUF && type !== JSON_TYPE)
      throw new RefusedRequest(415, `Content-Type must be ${PROTOBUF} or ${JSON_TYPE}.`);
    const { spans, faults } = readSpans(decode(await readUnzipped(request, maxBytes), isJson));
    const rejected = faults.concat(await keep(spans));
    const errorMessage = [...new Set(rejected)].slice(0, FAULTS_NAMED).join("\n");
    const partialSuccess = { rejectedSpans: String(rejected.length), errorMessage };
    send(200, "Response", rejected.length > 0 ? { partialSuccess } : {});
  } catch (error) {
    request.resume();
    const message = redact(messageOf(error));
    // An exporter sends a batch again after a 503, and drops it after a 4xx.
    if (!(error instanceof InputError)) send(503, "Status", { code: UNAVAILABLE, message }, { "retry-after": "2" });
    else send(error instanceof RefusedRequest ? error.status : 400, "Status", { code: INVALID_ARGUMENT, message });
  }
}
