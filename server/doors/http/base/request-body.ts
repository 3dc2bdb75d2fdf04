import type { IncomingMessage } from "node:http";
import { readJsonConfig } from "@/core/config-text";
import { InputError, messageOf } from "@/core/errors";
import { type Limits, pastLimit } from "@/server/store/limits";
import { readBody } from "@/server/system/read-body";

function parseJson(bytes: Buffer, limits: Limits): unknown {
  try {
    // The decoder drops a byte order mark, which editors on Windows write.
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return readJsonConfig(text, { name: "The request's body", depth: limits.json_depth });
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`The request's body is not JSON: ${messageOf(error)}`);
  }
}

/** The request's JSON, still to be parsed by a schema. */
export async function readJsonBody(request: IncomingMessage, limits: Limits): Promise<unknown> {
  const body = await readBody(request, (bytes) => {
    if (bytes > limits.request_bytes) throw pastLimit("The request has more bytes", "request_bytes", limits);
  });
  return parseJson(body, limits);
}
