import type { IncomingMessage } from "node:http";

/** `check` refuses a size, declared or reached, by throwing. The request is left open, so that the client hears why. */
export async function* bodyChunks(request: IncomingMessage, check: (bytes: number) => void): AsyncGenerator<Buffer> {
  check(Number(request.headers["content-length"] ?? 0));
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    check((bytes += chunk.length));
    yield chunk;
  }
}

export async function readBody(request: IncomingMessage, check: (bytes: number) => void): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of bodyChunks(request, check)) chunks.push(chunk);
  return Buffer.concat(chunks);
}
