// The hidden page's only way out. We make its reads for it, so it never holds a credential, and we drop its writes.
import { HttpError } from "../../base/net/errors.ts";
import type { Http } from "../comfy/http.ts";
import type { ServedScripts } from "./scripts.ts";

/** Where the page believes it is. Browsers give a `localhost` name the features of a secure page. */
export const PAGE_ORIGIN = "http://comfy.localhost";

/** Building the node catalogue takes long on a server with many packs. */
const READ_WITHIN_MS = 120_000;
/** Nobody looks at the page. */
const UNSEEN = new Set(["Font", "Media"]);
/** The editor would fetch every blueprint as it starts. A workflow has its own copy of those that it uses. */
const BLUEPRINTS = "/api/global_subgraphs";

/** Where a page's reads are answered from. */
export interface Reader {
  http: Http;
  scripts: ServedScripts;
  closed: AbortSignal;
}

export interface PausedRequest {
  requestId: string;
  resourceType: string;
  request: { url: string; method: string };
}

/** As `Fetch.fulfillRequest` takes it. */
interface Fulfilment {
  responseCode: number;
  responseHeaders?: { name: string; value: string }[];
  body: string;
}

function fulfilment(responseCode: number, type: string, body: Buffer): Fulfilment {
  return { responseCode, responseHeaders: [{ name: "content-type", value: type }], body: body.toString("base64") };
}

/** Undefined for a request that is to fail. */
export async function answerRequest(
  { request, resourceType }: PausedRequest,
  { http, scripts, closed }: Reader,
): Promise<Fulfilment | undefined> {
  const { origin, pathname, search } = new URL(request.url);
  if (origin !== PAGE_ORIGIN || UNSEEN.has(resourceType)) return undefined;
  // The editor saves settings as it starts, and stops if it cannot.
  const isWrite = request.method !== "GET" && request.method !== "HEAD";
  if (isWrite || pathname === BLUEPRINTS) return fulfilment(200, "application/json", Buffer.from("{}"));
  const script = scripts.alreadyRead(pathname);
  if (script) return fulfilment(200, "text/javascript; charset=utf-8", Buffer.from(script));
  try {
    const response = await http.editorFile(pathname + search, { signal: closed, timeoutMs: READ_WITHIN_MS });
    const type = response.headers.get("content-type") ?? "";
    return fulfilment(response.status, type, Buffer.from(await response.arrayBuffer()));
  } catch (error) {
    return error instanceof HttpError ? { responseCode: error.status, body: "" } : undefined;
  }
}
