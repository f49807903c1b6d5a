// Comfy Org's SDK, sending through our own HTTP module, which adds the credentials and words the failures.

import type { ComfyLow } from "@comfyorg/sdk/low";
import { Refusal } from "../../../base/errors.ts";
import { HttpError } from "../../../base/net/errors.ts";
import type { RequestOptions } from "../../../base/net/send.ts";
import { NAME, VERSION } from "../../../base/version.ts";
import type { Http } from "../http.ts";

export async function apiOf(
  http: Http,
  options: Pick<RequestOptions, "signal" | "timeoutMs" | "file"> = {},
): Promise<ComfyLow> {
  const { ComfyLow } = await import("@comfyorg/sdk/low");
  const { url } = http.server;
  // The SDK's own signal limits a whole transfer, where ours limits a silence.
  const send = (address: string, { method, headers, body }: RequestInit): Promise<Response> =>
    http.request(address.slice(url.length), {
      ...options,
      method,
      headers: Object.fromEntries(new Headers(headers)),
      body: body as RequestOptions["body"],
    });
  return new ComfyLow(url, undefined, { fetch: send as typeof fetch, clientInfo: `${NAME}/${VERSION}` });
}

/** The API has no route for a server's health, but says in its own way that it has no job of this id. */
export async function checkAnswers(http: Http, timeoutMs?: number): Promise<void> {
  try {
    await (await apiOf(http, { timeoutMs })).getJob(crypto.randomUUID());
  } catch (error) {
    if (!(error instanceof HttpError && error.status === 404)) throw error;
    if (!error.body.includes('"not_found"'))
      throw new Refusal(
        "server_error",
        `${http.server.url} does not speak API v2. If it is ComfyUI itself, leave /api/v2 out of its address.`,
      );
  }
}
