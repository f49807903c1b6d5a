// MCP over Streamable HTTP, and who may reach it. docs/http.md gives the reasons.
import { timingSafeEqual } from "node:crypto";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { Hono, type MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import { Refusal } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { listen } from "../base/runtime/serve.ts";
import { quote } from "../base/text.ts";
import type { Services } from "../services/context.ts";
import { rpcError, Sessions } from "./http-sessions.ts";

export interface HttpOptions {
  host?: string;
  port?: number;
  /** Names that clients reach this server by, such as a reverse proxy's. */
  allowHost?: string[];
  /** Web pages that may call it. */
  allowOrigin?: string[];
}

const PATH = "/mcp";
const DEFAULT_PORT = 9188;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

function nameIn(host: string): string | undefined {
  return URL.parse(host.includes("://") ? host : `http://${host}`)?.hostname;
}

/** A page that rebinds its own name to this machine still sends that name. An IP address cannot be rebound. */
export function checkHost({ host = "localhost", allowHost = [] }: HttpOptions): MiddlewareHandler {
  const unusable = allowHost.find((name) => !/^[\w.:[\]-]+$/.test(nameIn(name) ?? ""));
  if (unusable !== undefined)
    throw new Refusal("invalid_argument", `--allow-host ${quote(unusable)} is not a name such as gpu.example.org.`);
  const names = new Set(["localhost", hostname(), host, ...allowHost].flatMap((name) => nameIn(name) ?? []));
  return async (c, next) => {
    const name = nameIn(c.req.header("host") ?? "") ?? "";
    if (names.has(name) || isIP(name.replace(/^\[|\]$/g, ""))) return next();
    return rpcError(
      403,
      `The host ${quote(name)} is not allowed. If it is this server's name, pass it to --allow-host.`,
    );
  };
}

export function checkOrigin({ allowOrigin = [] }: HttpOptions): MiddlewareHandler {
  const origins = allowOrigin.map((text) => {
    const url = URL.parse(text);
    if (!url?.host)
      throw new Refusal(
        "invalid_argument",
        `--allow-origin ${quote(text)} is not an address such as https://chat.example.org.`,
      );
    // Not `url.origin`, which is "null" for a desktop app's or an extension's own scheme.
    return `${url.protocol}//${url.host}`;
  });
  return async (c, next) => {
    const origin = c.req.header("origin");
    if (origin === undefined || origins.includes(origin) || LOOPBACK.test(URL.parse(origin)?.hostname ?? ""))
      return next();
    return rpcError(403, `The origin ${quote(origin)} is not allowed. If you trust it, pass it to --allow-origin.`);
  };
}

const SEND_TOKEN = `Send the server's COMFYUI_HTTP_TOKEN as "Authorization: Bearer <token>".`;

/** `inQuery` also takes it as `?token=`, since a browser sends no header of ours for a page or its media. */
export function checkToken(token: string, { inQuery = false } = {}): MiddlewareHandler {
  const wanted = Buffer.from(sha256(token));
  return async (c, next) => {
    const given = /^Bearer +(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1] ?? (inQuery && c.req.query("token"));
    if (given && timingSafeEqual(Buffer.from(sha256(given)), wanted)) return next();
    const message = `The token is ${given ? "wrong" : "missing"}. ${SEND_TOKEN}`;
    return rpcError(401, message, { "WWW-Authenticate": "Bearer" });
  };
}

/** Serves until the services close. */
export async function serveHttp(
  services: Services,
  token: string,
  options: HttpOptions,
): Promise<{ url: string; isLocal: boolean }> {
  const sessions = new Sessions(services);
  const app = new Hono()
    .use(checkHost(options), checkOrigin(options))
    // Ahead of the token, which a browser's preflight never carries.
    .use(cors({ origin: (origin) => origin, exposeHeaders: ["Mcp-Session-Id"] }))
    .all(PATH, checkToken(token), (c) => sessions.handle(c.req.raw))
    .notFound(() => rpcError(404, `The MCP endpoint is ${PATH}.`));
  const { url, close } = await listen(app.fetch, options.host, options.port ?? DEFAULT_PORT);
  services.onClose(() => sessions.close().finally(close));
  return { url: url + PATH, isLocal: LOOPBACK.test(nameIn(url) ?? "") };
}
