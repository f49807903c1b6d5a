// Requests to public services other than the user's ComfyUI. They carry no credentials.
import { messageOf, Refusal } from "../../base/errors.ts";
import { parseJson, stringifyJson } from "../../base/json.ts";
import type { SettingName } from "../../base/settings.ts";
import { quote } from "../../base/text.ts";
import { HttpError, readText, Unreachable } from "../comfy/http.ts";

const REPLY_TIMEOUT_MS = 15_000;
const MAX_REPLY_BYTES = 20_000_000;

export interface Service {
  name: string;
  url: string;
  /** The setting that holds `url`. */
  setting: SettingName;
  signal?: AbortSignal;
}

/** A GET, or a POST of `json`. Throws `Unreachable` when offline, and an `HttpError` that `ifFound` understands. */
export async function askService<T>(service: Service, path: string, json?: unknown): Promise<T> {
  const { name, url, setting, signal } = service;
  const timeout = AbortSignal.timeout(REPLY_TIMEOUT_MS);
  const offline = (error: unknown): never => {
    signal?.throwIfAborted();
    if (error instanceof Refusal) throw error;
    const message = `${name} at ${url} cannot be reached (${messageOf(error)}). Check the network, or ${setting}.`;
    throw new Unreachable(message, timeout.aborted ? "timeout" : "dropped");
  };
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: stringifyJson(json) };
  const response = await fetch(url + path, {
    ...(json !== undefined && post),
    signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
  }).catch(offline);
  const body = await readText(response, MAX_REPLY_BYTES, `The reply of ${name}`).catch(offline);
  if (!response.ok)
    throw new HttpError(`${name} answered ${response.status}: ${quote(body, 200)}.`, response.status, body);
  try {
    return parseJson(body) as T;
  } catch {
    throw new Refusal("uncoded", `${name} at ${url} answered ${quote(body)}, not JSON. Check ${setting}.`);
  }
}
