import type { IncomingMessage, ServerResponse } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { Context, Hono } from "hono";
import { type Caller, requireRole, type Role, type Scope } from "@/core/caller";
import { IDEMPOTENCY_HEADER } from "@/core/idempotency";
import { withFields } from "@/core/json";
import { once } from "@/server/runs/control/idempotency";
import type { Services } from "../../host/services";
import { errorReply } from "./error-reply";

export interface HttpEnv {
  Bindings: HttpBindings;
  Variables: {
    caller: Caller;
    /** One of a fixed set of names, for logs and metrics. */
    route: string;
    /** The request may change something, and so is worth a line in the log. */
    changes: boolean;
  };
}

export interface HttpCall {
  request: IncomingMessage;
  response: ServerResponse;
  /** The values of the path's `:name` parts. */
  params: Record<string, string>;
  query: Record<string, string>;
  /** With this request's caller. */
  services: Services;
}

/** A route for what tRPC does not fit: uploads, downloads and other protocols. A thrown InputError becomes a 4xx. */
export interface Route {
  method: "GET" | "POST" | "DELETE";
  /** As in `/api/runs/:id/export`. */
  path: string;
  /** The least that may call it. */
  role: Role;
  /** Keys that are narrowed to this may call it too. */
  scope?: Scope;
  /** Of success; by default 200. */
  status?: 201 | 204;
  /** What it returns is sent as JSON, unless it has written to `response` itself. */
  handle(call: HttpCall): unknown;
}

export function callOf(context: Context<HttpEnv>, services: Services): HttpCall {
  const { pathname, searchParams } = new URL(context.req.url);
  // Hono lets a broken escape through as text; this throws.
  decodeURIComponent(pathname);
  return {
    request: context.env.incoming,
    response: context.env.outgoing,
    params: context.req.param(),
    query: Object.fromEntries(searchParams),
    services: withFields(services, {
      caller: context.var.caller,
      idempotencyKey: context.req.header(IDEMPOTENCY_HEADER),
    }),
  };
}

/** Does a route's work once for each `Idempotency-Key`. `body` stands for what the request holds beyond its URL. */
export function onceFor<Reply>(
  { request, services }: Pick<HttpCall, "request" | "services">,
  body: unknown,
  work: (services: Services) => Promise<Reply>,
): Promise<Reply> {
  const { pathname, searchParams } = new URL(request.url ?? "", "http://own");
  return once(services, [request.method, pathname, Object.fromEntries(searchParams), body], work);
}

export function addRoutes(app: Hono<HttpEnv>, services: Services, routes: readonly Route[]): void {
  for (const { method, path, role, scope, status = 200, handle } of routes) {
    app.on(method, path, async (context, next) => {
      // Hono would answer HEAD by running a whole export.
      if (context.req.method !== method) return next();
      context.set("route", `${method} ${path}`);
      context.set("changes", method !== "GET");
      requireRole(context.var.caller, role, scope);
      const reply = await handle(callOf(context, services));
      if (context.env.outgoing.headersSent) return RESPONSE_ALREADY_SENT;
      return status === 204 ? context.body(null, status) : context.json(reply, status);
    });
  }
  for (const path of new Set(routes.map((route) => route.path))) {
    const allow = routes.flatMap((route) => (route.path === path ? route.method : [])).join(", ");
    app.all(path, ({ req }) => errorReply(405, `${req.path} takes ${allow}.`, { allow }));
  }
}
