// One request to a model host, with its redirects walked by hand.

import { messageOf, Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import { HttpError, readText, Unreachable } from "../comfy/http.ts";
import type { Context } from "../context.ts";
import { checkHop } from "./hosts.ts";

const MAX_REDIRECTS = 8;
const REPLY_TIMEOUT_MS = 20_000;
const MAX_JSON_BYTES = 20_000_000;

export type Reach = Pick<Context, "settings" | "signal">;

export interface Address {
  url: URL;
  method?: "HEAD";
  /** The one origin that is sent the token, and the setting that should hold it. */
  login?: { origin: string; setting: string; token?: string; withheld?: true };
}

export interface Answer {
  response: Response;
  /** The headers of every answer on the way, the last included. */
  hops: { url: URL; headers: Headers }[];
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

function failure(address: Address, { status, headers }: Response): Refusal {
  const code = headers.get("x-error-code");
  const said = `${shown(address.url)} answered ${status}${code ? ` (${quote(code, 30)})` : ""}.`;
  if (status === 429 || status >= 500) return new Unreachable(`${said} Try again later.`, "dropped");
  const hint = status === 401 || status === 403 ? loginHint(address) : "Check the link.";
  return new HttpError(`${said} ${hint}`, status, "");
}

async function step(url: URL, init: RequestInit, { settings, signal }: Reach): Promise<Response> {
  await checkHop(url, settings);
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(new Error("no answer")), REPLY_TIMEOUT_MS);
  try {
    return await fetch(url, { ...init, redirect: "manual", signal: AbortSignal.any([signal, late.signal]) });
  } catch (error) {
    signal.throwIfAborted();
    const cause = messageOf(error).replaceAll(url.search, "");
    throw new Unreachable(`${url.host} cannot be reached (${cause}).`, "dropped");
  } finally {
    clearTimeout(timer);
  }
}

/** A successful response. What is worth another try is thrown as `Unreachable`. */
export async function request(address: Address, headers: Record<string, string>, reach: Reach): Promise<Answer> {
  const { login, method } = address;
  const plain = { ...headers, "accept-encoding": "identity", "user-agent": `comfy-easel/${VERSION}` };
  const hops: Answer["hops"] = [];
  for (let { url } = address; hops.length <= MAX_REDIRECTS; ) {
    const isOwn = login?.token && url.origin === login.origin;
    const sent = isOwn ? { ...plain, authorization: `Bearer ${login.token}` } : plain;
    const response = await step(url, { method, headers: sent }, reach);
    hops.push({ url, headers: response.headers });
    if (response.ok) return { response, hops };
    await response.body?.cancel();
    const location = response.status < 400 && response.headers.get("location");
    const next = location && URL.parse(location, url.href);
    if (!next) throw failure(address, response);
    url = next;
  }
  throw new Refusal("uncoded", `${shown(address.url)} redirects more than ${MAX_REDIRECTS} times.`);
}

/** A hub's description of a model. */
export async function requestJson<T>(address: Address, reach: Reach): Promise<T> {
  const signal = AbortSignal.any([reach.signal, AbortSignal.timeout(REPLY_TIMEOUT_MS)]);
  try {
    const { response } = await request(address, {}, { settings: reach.settings, signal });
    return JSON.parse(await readText(response, MAX_JSON_BYTES, shown(address.url)));
  } catch (error) {
    reach.signal.throwIfAborted();
    if (error instanceof Refusal) throw error;
    throw new Refusal("uncoded", `${shown(address.url)} gave no description of the model (${messageOf(error)}).`);
  }
}
