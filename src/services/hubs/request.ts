// Requests to model hosts, with every hop checked against the download guards.
import { deadline } from "../../base/async.ts";
import { messageOf, Refusal } from "../../base/errors.ts";
import { readText } from "../../base/net/body.ts";
import { HttpError, Unreachable } from "../../base/net/errors.ts";
import { type Answer, type Peer, retryAfterOf, send } from "../../base/net/send.ts";
import { formatSeconds, quote } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import type { Context } from "../context.ts";
import { checkHop } from "./hosts.ts";

const JSON_TIMEOUT_MS = 20_000;
const MAX_JSON_BYTES = 20_000_000;

export type Reach = Pick<Context, "settings" | "signal">;

export interface Address {
  url: URL;
  method?: "HEAD";
  /** The one origin that is sent the token, and the setting that should hold it. */
  login?: { origin: string; setting: string; token?: string; withheld?: true };
}

/** Without its query, which may hold a token or a signature. */
export function shown(url: URL): string {
  return url.origin + url.pathname;
}

export function loginHint({ login }: Address): string {
  if (!login) return "It may need a login, and no token is sent to this host.";
  if (login.withheld)
    return `It may need a token, which ComfyUI-Manager cannot send. Set COMFYUI_ROOT and ${login.setting}, or fetch it by hand.`;
  return login.token
    ? `Check that the token in ${login.setting} is valid, and that its account has accepted the model's terms.`
    : `If it needs a login, accept its terms on its page and put a token in ${login.setting}.`;
}

function failure(address: Address, response: Response): Unreachable | HttpError {
  const { status, headers } = response;
  const code = headers.get("x-error-code");
  const said = `${shown(address.url)} answered ${status}${code ? ` (${quote(code, 30)})` : ""}.`;
  if (status === 429 || status >= 500) {
    const asked = retryAfterOf(response);
    return new Unreachable(`${said} Try again ${asked ? `in ${formatSeconds(asked / 1000)}` : "later"}.`, "dropped");
  }
  const hint = status === 401 || status === 403 ? loginHint(address) : "Check the link.";
  return new HttpError(`${said} ${hint}`, status, "");
}

/** A successful response, whose body the caller watches for stalls. What is worth another try is `Unreachable`. */
export function request(address: Address, headers: Record<string, string>, reach: Reach): Promise<Answer> {
  const { url, login, method } = address;
  const peer: Peer = {
    credentials: login?.token
      ? { origin: login.origin, headers: { authorization: `Bearer ${login.token}` } }
      : undefined,
    checkHop: (hop) => checkHop(hop, reach.settings),
    silent: (_, detail, hop) => `${hop.host} cannot be reached (${detail}).`,
    failed: (response) => failure(address, response),
  };
  const publicHeaders = { ...headers, "accept-encoding": "identity", "user-agent": `comfy-easel/${VERSION}` };
  return send(url, peer, { method, publicHeaders, signal: reach.signal, unwatchedBody: true }, (answer) => answer);
}

/** A hub's description of a model. */
export async function requestJson<T>(address: Address, reach: Reach): Promise<T> {
  return (await requestPage<T>(address, reach)).body;
}

/** The items of a list that names each next page in a `Link` header, a page at a time. */
export async function* requestPages<T>(first: Address, reach: Reach, mostPages: number): AsyncGenerator<T[]> {
  const url = new URL(first.url);
  for (let page = 0; page < mostPages; page++) {
    const { body, headers } = await requestPage<T[]>({ ...first, url }, reach);
    if (!Array.isArray(body)) throw new Refusal("server_error", `${shown(url)} gave no list.`);
    yield body;
    const next = /<([^>]+)>;\s*rel="?next/.exec(headers.get("link") ?? "")?.[1];
    if (!next) return;
    // A mirror passes on the hub's own address, so only the query is taken.
    url.search = new URL(next, url).search;
  }
}

async function requestPage<T>(address: Address, { settings, signal }: Reach): Promise<{ body: T; headers: Headers }> {
  try {
    const { response } = await request(address, {}, { settings, signal: deadline(JSON_TIMEOUT_MS, signal) });
    const body = JSON.parse(await readText(response, MAX_JSON_BYTES, shown(address.url)));
    return { body, headers: response.headers };
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof Refusal) throw error;
    throw new Refusal("server_error", `${shown(address.url)} gave no description of the model (${messageOf(error)}).`);
  }
}
