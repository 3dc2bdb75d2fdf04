import { createHash } from "node:crypto";
import { InputError, messageOf } from "@/core/errors";
import type { LoadProgress } from "@/server/datasets/add-dataset";
import { spool, tooManyBytes } from "@/server/datasets/formats/file-bytes";
import { readLimits } from "@/server/store/limits";
import { bodyChunks } from "@/server/system/read-body";
import { redact } from "@/server/system/redact";
import { whileConnected } from "@/server/system/while-connected";
import { type HttpCall, onceFor } from "./route";

const PROGRESS_TYPE = "application/x-ndjson";
const PROGRESS_EVERY_MS = 200;

type Load = (
  path: string,
  call: { signal: AbortSignal; onProgress: (progress: LoadProgress) => void },
) => Promise<unknown>;

/**
 * Saves the request's body to a temporary file, loads it, and answers with the result. A client that accepts NDJSON
 * gets `{progress}` lines and then `{result}` or `{error}`. If the client goes away, the load is aborted. The same
 * file under the same `Idempotency-Key` is loaded once.
 */
export async function receiveUpload(
  { request, response, services }: Omit<HttpCall, "query">,
  name: string,
  load: Load,
): Promise<unknown> {
  // The form's own lines would be read as rows.
  if (request.headers["content-type"]?.startsWith("multipart/"))
    throw new InputError(
      "Send the file itself as the body, not a form: with curl, --data-binary @FILE in place of -F.",
    );
  const limits = await readLimits(services.store);
  const left = whileConnected(response);
  const content = createHash("sha256");
  const check = (bytes: number): void => {
    if (bytes > limits.dataset_bytes) throw tooManyBytes({ name, limits });
  };
  async function* body(): AsyncGenerator<Buffer> {
    for await (const chunk of bodyChunks(request, check)) {
      content.update(chunk);
      yield chunk;
    }
  }
  const file = await spool(body());
  const streams = request.headers.accept?.includes(PROGRESS_TYPE) === true;
  const send = (line: object): void => void response.write(`${JSON.stringify(line)}\n`);
  let reportedAt = 0;
  function onProgress(progress: LoadProgress): void {
    if (!streams || Date.now() - reportedAt < PROGRESS_EVERY_MS) return;
    reportedAt = Date.now();
    send({ progress });
  }
  if (streams) response.writeHead(200, { "content-type": PROGRESS_TYPE });
  const loading = onceFor({ request, services }, content.digest("hex"), () =>
    load(file.path, { signal: left, onProgress }),
  ).finally(file.remove);
  if (!streams) return loading;
  send(
    await loading.then(
      (result) => ({ result }),
      (error: unknown) => ({ error: { message: redact(messageOf(error)) } }),
    ),
  );
  return response.end();
}
