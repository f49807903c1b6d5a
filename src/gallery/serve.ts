// The gallery in a browser: the page, its calls and its media, on loopback. docs/gallery.md gives the reasons.
import { createHash, randomBytes } from "node:crypto";
import { Hono, type MiddlewareHandler } from "hono";
import { explain, failureCodeOf } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { listen } from "../base/runtime/serve.ts";
import { galleryPage } from "../bundled/gallery.ts";
import { openMedia } from "../features/gallery/media.ts";
import { publishAddress } from "../features/gallery/running.ts";
import { checkHost, checkOrigin, checkToken } from "../mcp/http.ts";
import type { Context, Services } from "../services/context.ts";
import { invoke } from "../tools/invoke.ts";
import { CALLED_TOOLS, fieldsForPage } from "../tools/page/access.ts";
import { rangeResponse } from "./ranges.ts";

const HEADERS = {
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "Cross-Origin-Resource-Policy": "same-origin",
};
/** A result may be an SVG with a script in it. */
const MEDIA_HEADERS = {
  ...HEADERS,
  "Content-Security-Policy": "default-src 'none'; sandbox",
  "Cache-Control": "private, max-age=3600",
};

/** Only the page's own script and style run, and they reach nothing but this server. */
function policyFor(page: string): string {
  const hashOf = (tag: string): string => {
    const inside = page.slice(page.indexOf(`<${tag}>`) + tag.length + 2, page.lastIndexOf(`</${tag}>`));
    return `${tag}-src 'sha256-${createHash("sha256").update(inside).digest("base64")}'`;
  };
  const own = "img-src 'self' data:; media-src 'self'; connect-src 'self'";
  const none = ["default-src", "base-uri", "form-action", "frame-ancestors"].map((name) => `${name} 'none'`);
  return [...none, own, hashOf("script"), hashOf("style")].join("; ");
}

/** The checks refuse in MCP's terms. Here a person reads the refusal, most often after opening a bookmark. */
const inPlainWords: MiddlewareHandler = async (c, next) => {
  await next();
  const { status } = c.res;
  if (status === 401 || status === 403)
    c.res = c.text("Open the address that comfy-easel gallery printed. It changes at each start.", status, HEADERS);
};

function contextOf(services: Services): Context {
  return {
    ...services,
    // Closing a tab cancels no run.
    signal: new AbortController().signal,
    oneShot: false,
    page: { started() {} },
    progress() {},
    // A model may have been given the address, so a click here cannot count as the person's own word.
    approve: async () => "unreachable",
  };
}

/** Serves until the services close. Gives the address, with its token. */
export async function serveGallery(services: Services, port?: number): Promise<string> {
  const token = randomBytes(18).toString("base64url");
  const page = await galleryPage();
  const pageHeaders = { ...HEADERS, "Content-Security-Policy": policyFor(page), "Cache-Control": "no-store" };
  const app = new Hono()
    .use(inPlainWords, checkHost({}), checkOrigin({}), checkToken(token, { inQuery: true }))
    .get("/", (c) => c.html(page, 200, pageHeaders))
    .post("/call", async (c) => {
      const body: unknown = await c.req.json().catch(() => undefined);
      const { name, arguments: args } = isObject(body) ? body : {};
      if (typeof name !== "string" || !CALLED_TOOLS.includes(name) || !isObject(args))
        return c.text("The page makes no such call.", 400);
      const reply = await invoke(name, args, contextOf(services));
      const { text, isError } = reply;
      return c.json({ content: [{ type: "text", text }], isError, ...fieldsForPage(name, reply) });
    })
    .get("/media/:key{.+}", async (c) => {
      const media = await openMedia(c.req.param("key"), Number(c.req.query("side")), contextOf(services));
      return rangeResponse(media, c.req.header("range"), MEDIA_HEADERS);
    })
    .onError((error, c) => c.text(explain(error), failureCodeOf(error) === "not_found" ? 404 : 500, HEADERS));
  const listener = await listen(app.fetch, undefined, port);
  services.onClose(listener.close);
  const url = `${listener.url}/?token=${token}`;
  await publishAddress(url, services);
  return url;
}
