import type { ServerResponse } from "node:http";

/** Aborts if the client goes before it has been answered, so that nothing is done or paid for in vain. */
export function whileConnected(response: ServerResponse): AbortSignal {
  const gone = new AbortController();
  if (response.destroyed) gone.abort();
  response.once("close", () => response.writableEnded || gone.abort());
  return gone.signal;
}
