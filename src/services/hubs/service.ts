// Requests to the Comfy Registry, GitHub's API and OSV. They carry no credentials.
import { Refusal } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { readText } from "../../base/net/body.ts";
import { HttpError } from "../../base/net/errors.ts";
import { requireOnline } from "../../base/net/offline.ts";
import { type Peer, send } from "../../base/net/send.ts";
import type { Settings } from "../../base/settings.ts";
import { quote } from "../../base/text.ts";
import { checkHop } from "./hosts.ts";

const REPLY_TIMEOUT_MS = 15_000;
const MAX_REPLY_BYTES = 20_000_000;

const SERVICES = {
  registry: { name: "The Comfy Registry", setting: "COMFYUI_REGISTRY_URL" },
  github: { name: "GitHub", setting: "COMFYUI_GITHUB_API_URL" },
  osv: { name: "OSV", setting: "COMFYUI_OSV_URL" },
} as const;

export interface Service {
  id: keyof typeof SERVICES;
  settings: Settings;
  signal?: AbortSignal;
}

/** The service's own address may be a mirror on the user's network. Any other is checked as a download's hop is. */
export function hopCheckFor({ id, settings }: Service): Peer["checkHop"] {
  const { origin } = new URL(settings[SERVICES[id].setting]);
  return (hop) => (hop.origin === origin ? requireOnline(settings, hop.host) : checkHop(hop, settings));
}

/** A GET, or a POST of `json`. Throws `Unreachable` when offline, and an `HttpError` that `ifFound` understands. */
export async function askService<T>(service: Service, path: string, json?: unknown): Promise<T> {
  const { name, setting } = SERVICES[service.id];
  const url = service.settings[setting];
  const peer: Peer = {
    checkHop: hopCheckFor(service),
    silent: (_, detail) => `${name} at ${url} cannot be reached (${detail}). Check the network, or ${setting}.`,
    failed: ({ status }, body) => new HttpError(`${name} answered ${status}: ${quote(body, 200)}.`, status, body),
  };
  const options = { json, signal: service.signal, timeoutMs: REPLY_TIMEOUT_MS };
  const body = await send(url + path, peer, options, ({ response }) =>
    readText(response, MAX_REPLY_BYTES, `The reply of ${name}`),
  );
  try {
    return parseJson(body) as T;
  } catch {
    throw new Refusal("server_error", `${name} at ${url} answered ${quote(body)}, not JSON. Check ${setting}.`);
  }
}
