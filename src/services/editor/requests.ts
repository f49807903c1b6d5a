// The hidden page's only way out. We make its reads for it, so it never holds a credential, and we drop its writes.
import { HttpError } from "../../base/net/errors.ts";
import type { Http } from "../comfy/http.ts";

/** Where the page believes it is. Browsers give a `localhost` name the features of a secure page. */
export const PAGE_ORIGIN = "http://comfy.localhost";

/** Building the node catalogue takes long on a server with many packs. */
const READ_WITHIN_MS = 120_000;
/** Nobody looks at the page. */
const UNSEEN = new Set(["Font", "Media"]);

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

/** Undefined for a request that is to fail. */
export async function answerRequest(
  { request, resourceType }: PausedRequest,
  http: Http,
  signal: AbortSignal,
): Promise<Fulfilment | undefined> {
  const { origin, pathname, search } = new URL(request.url);
  if (origin !== PAGE_ORIGIN || UNSEEN.has(resourceType)) return undefined;
  // The editor saves settings as it starts, and stops if it cannot.
  if (request.method !== "GET" && request.method !== "HEAD") return { responseCode: 200, body: btoa("{}") };
  try {
    const response = await http.editorFile(pathname + search, { signal, timeoutMs: READ_WITHIN_MS });
    return {
      responseCode: response.status,
      responseHeaders: [{ name: "content-type", value: response.headers.get("content-type") ?? "" }],
      body: Buffer.from(await response.arrayBuffer()).toString("base64"),
    };
  } catch (error) {
    return error instanceof HttpError ? { responseCode: error.status, body: "" } : undefined;
  }
}
