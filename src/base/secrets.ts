import { isObject, parseJson, stringifyJson } from "./json.ts";
import type { Settings } from "./settings.ts";

export const MASK = "[secret]";

/** Comfy Org's keys, which a server's log or error may hold even when they are someone else's. */
const PARTNER_KEY = /comfyui-[0-9a-f]{32,}/g;

/** Hiding a password such as "comfy" would also garble the paths and names that contain it. */
const SHORTEST_HIDDEN = 8;

export function redact(text: string, settings: Settings): string {
  return settings.secrets
    .filter((secret) => secret.length >= SHORTEST_HIDDEN)
    .reduce((result, secret) => result.replaceAll(secret, MASK), text.replace(PARTNER_KEY, MASK));
}

const KEY_OWNERS =
  "api|access|auth|bearer|secret|license|openai|openrouter|anthropic|claude|gemini|google|fal|replicate|stability|hf|civitai";
/** Tested on a name's letters alone. `max_tokens` and `cache_key` are not credentials. */
const CREDENTIAL = new RegExp(`(${KEY_OWNERS})(key|token(?!s|iz))|secret|password|credential|^token$`);
/** Keys that say what they are, in whichever widget they were typed. */
const SERVICE_KEY = /\b(sk-[\w-]{24,}|(hf|r8|ghp|gsk)_[A-Za-z\d]{30,}|AIza[\w-]{35})/g;
/** Shorter values are such as `none`, and would be masked wherever else they stand. */
const SHORTEST_TYPED = 5;

export function isCredentialName(name: string): boolean {
  return CREDENTIAL.test(name.toLowerCase().replace(/[^a-z]/g, ""));
}

/** What a prompt's credential inputs hold, or get from the node that feeds them. */
export function secretsIn(prompt: Record<string, { inputs?: Record<string, unknown> }> = {}): string[] {
  return Object.values(prompt)
    .flatMap(({ inputs = {} }) => Object.entries(inputs))
    .filter(([name]) => isCredentialName(name))
    .flatMap(([, value]) => (Array.isArray(value) ? Object.values(prompt[value[0]]?.inputs ?? {}) : [value]))
    .filter((value) => typeof value === "string");
}

/** JSON text without the settings' secrets, these `typed` ones, or anything shaped like a service's key. */
export function redactJson(json: string, settings: Settings, typed: string[] = []): string {
  const secrets = [...settings.secrets, ...typed].filter(({ length }) => length >= SHORTEST_TYPED);
  const mask = (text: string): string =>
    secrets.includes(text)
      ? MASK
      : secrets
          .filter(({ length }) => length >= SHORTEST_HIDDEN)
          .reduce((result, secret) => result.replaceAll(secret, MASK), text);
  const rest = json.replace(PARTNER_KEY, MASK).replace(SERVICE_KEY, MASK);
  if (!secrets.some((secret) => rest.includes(JSON.stringify(secret).slice(1, -1)))) return rest;
  // Only values change, so that a password that is a number or a field's name leaves the JSON whole.
  return stringifyJson(maskValues(parseJson(rest), mask));
}

function maskValues(value: unknown, mask: (text: string) => string): unknown {
  if (typeof value === "string") return mask(value);
  if (Array.isArray(value)) return value.map((item) => maskValues(item, mask));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, maskValues(item, mask)]));
}
