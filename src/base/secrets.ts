import type { Settings } from "./settings.ts";

/** Comfy Org's keys, which a server's log or error may hold even when they are someone else's. */
const PARTNER_KEY = /comfyui-[0-9a-f]{32,}/g;

/** Hiding a password such as "comfy" would also garble the paths and names that contain it. */
const SHORTEST_HIDDEN = 8;

export function redact(text: string, settings: Settings): string {
  return settings.secrets
    .filter((secret) => secret.length >= SHORTEST_HIDDEN)
    .reduce((result, secret) => result.replaceAll(secret, "[secret]"), text.replace(PARTNER_KEY, "[secret]"));
}
