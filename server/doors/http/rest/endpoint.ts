import { z } from "zod";
import { InputError } from "@/core/errors";
import { parseJson } from "@/core/json";
import { parseInput, strictObject } from "@/core/parse-input";
import { readLimits } from "@/server/store/limits";
import { readJsonBody } from "../base/request-body";
import { type HttpCall, onceFor, type Route } from "../base/route";

export const REST_PATH = "/api/v1";

/** One description serves both the route and the OpenAPI document, so that they cannot disagree. */
interface Description<Query, Body> extends Omit<Route, "handle"> {
  /** The name that generated clients give it. */
  id: string;
  /** Below REST_PATH, as in `/runs/:id`. */
  path: string;
  summary: string;
  description?: string;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** The body is a file, which the handler reads. */
  takesFile?: true;
  /** It takes an `Idempotency-Key`. A raw endpoint calls `onceFor` itself, as `receiveUpload` does. */
  idempotent?: true;
  /** It can answer 409. */
  conflicts?: true;
  reply?: z.ZodType;
  /** The media types of a reply that is a file. */
  downloads?: string[];
  /** Each line of a reply that is a stream of JSON lines. */
  lines?: z.ZodType;
}

interface Call<Query, Body> extends Omit<HttpCall, "query"> {
  /** The path's `:id`. */
  id: string;
  query: Query;
  body: Body;
}

export type Endpoint = Description<unknown, unknown> & Route;

/** What any viewer may read. */
export const READS = { method: "GET", role: "viewer" } as const;
/** What a member may change or start. */
export const CHANGES = { method: "POST", role: "member" } as const;
export const DELETES = { method: "DELETE", role: "member", status: 204 } as const;

export const scoreParameter = z.string().optional().describe("A further score to go by, in place of the primary.");

const noQuery = strictObject({});

/** Text is taken as it stands, even if it looks like a number. Every other value is written as JSON. */
function queryReader(schema: z.ZodType): (query: HttpCall["query"]) => Record<string, unknown> {
  const { properties = {} } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  function valueOf(name: string, text: string): unknown {
    const property = properties[name];
    if (typeof property !== "object" || property.type === "string") return text;
    const value = parseJson(text);
    if (value !== undefined) return value;
    throw new InputError(
      `${name}: must be ${property.type === "object" ? "a JSON object" : `of type ${property.type}`}.`,
    );
  }
  return (query) => Object.fromEntries(Object.entries(query).map(([name, text]) => [name, valueOf(name, text)]));
}

/** An endpoint whose reply is sent as its handler returns or writes it. */
export function rawEndpoint<Query, Body>(
  description: Description<Query, Body>,
  respond: (call: Call<Query, Body>) => unknown,
): Endpoint {
  const { path, query: querySchema = noQuery, body: bodySchema } = description;
  const readQuery = queryReader(querySchema);
  async function handle(call: HttpCall): Promise<unknown> {
    const { request, params, services } = call;
    const query = parseInput(querySchema, readQuery(call.query)) as Query;
    const body = bodySchema && parseInput(bodySchema, await readJsonBody(request, await readLimits(services.store)));
    return respond({ id: params.id ?? "", body: body as Body, ...call, query });
  }
  return { ...description, path: REST_PATH + path, handle };
}

/** The reply passes through its schema, so a field that the document does not promise is never sent. */
export function endpoint<Query, Body, Reply>(
  description: Description<Query, Body> & { reply: z.ZodType<Reply>; location?: (reply: Reply) => string },
  answer: (call: Call<Query, Body>) => Promise<NoInfer<Reply>>,
): Endpoint {
  return rawEndpoint(description, async (call) => {
    const work = async (services: HttpCall["services"]): Promise<Reply> =>
      description.reply.parse(await answer({ ...call, services }));
    const reply = await (description.idempotent ? onceFor(call, call.body, work) : work(call.services));
    if (description.location) call.response.setHeader("location", REST_PATH + description.location(reply));
    return reply;
  });
}
