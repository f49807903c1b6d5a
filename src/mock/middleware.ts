// What stands in front of the routes: a faulty network, a proxy that wants credentials, and ComfyUI's origin check.
import { once } from "node:events";
import type { Context, MiddlewareHandler } from "hono";
import type { HttpFault } from "./options.ts";
import { empty, json, text } from "./python.ts";
import type { ReceivedRequest, Server } from "./server.ts";

export function receivedRequest({ method, url, headers }: Request): ReceivedRequest {
  const { pathname, search } = new URL(url);
  return { method, path: pathname + search, headers: Object.fromEntries(headers) };
}

/** The path without the proxy's prefix. */
export function pathOf(c: Context, server: Server): string {
  return c.req.path.slice(server.options.prefix?.length);
}

function strikes(fault: HttpFault, method: string, path: string): boolean {
  const onPath = fault.path instanceof RegExp ? fault.path.test(path) : (fault.path ?? path) === path;
  return onPath && (fault.method ?? method) === method && fault.times !== 0;
}

async function faultyReply({ reply, body }: HttpFault, request: Request): Promise<Response> {
  if (typeof reply === "number") {
    const page = `<html><body><h1>${reply}</h1><hr>proxy</body></html>`;
    return body ? json(body, reply) : new Response(page, { status: reply, headers: { "Content-Type": "text/html" } });
  }
  if (reply === "hang" && !request.signal.aborted) await once(request.signal, "abort");
  // A body that fails is the one way in which both runtimes let a handler break its connection.
  return new Response(new ReadableStream({ pull: (stream) => setTimeout(() => stream.error()) && undefined }));
}

export function injectFaults(server: Server): MiddlewareHandler {
  return async (c, next) => {
    const path = pathOf(c, server).replace(/^\/api(?=\/)/, "");
    const fault = server.faults.http.find((candidate) => strikes(candidate, c.req.method, path));
    if (!fault) return next();
    if (fault.times) fault.times--;
    if (fault.processed) await next();
    const reply = await faultyReply(fault, c.req.raw);
    // Cleared first, or Hono would carry the lost reply's headers over.
    c.res = undefined;
    c.res = reply;
  };
}

export function authenticate({ options: { requireHeaders, basicAuth } }: Server): MiddlewareHandler {
  const basic = basicAuth && `Basic ${Buffer.from(`${basicAuth.user}:${basicAuth.password}`).toString("base64")}`;
  const required = Object.entries({ ...requireHeaders, ...(basic && { Authorization: basic }) });
  return async (c, next) => {
    if (required.every(([name, value]) => c.req.header(name) === value)) return next();
    const refusal = text("401: Unauthorized", 401);
    if (basic) refusal.headers.set("WWW-Authenticate", 'Basic realm="ComfyUI"');
    return refusal;
  };
}

export function checkOrigin(server: Server): MiddlewareHandler {
  return async (c, next) => {
    const host = new URL(`http://${c.req.header("host")}`);
    const origin = URL.parse(c.req.header("origin") ?? "");
    const foreign = origin && (origin.port ? origin.host !== host.host : origin.hostname !== host.hostname);
    const crossSite = server.has.crossSiteCheck && c.req.header("sec-fetch-site") === "cross-site";
    return crossSite || (foreign && /^(127\.|localhost$|\[::1\]$)/.test(host.hostname)) ? empty(403) : next();
  };
}
