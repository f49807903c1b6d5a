// Keeping secrets out of replies, logs, records and embedded workflows. credentials.ts says what counts as one.
import { holdsCredential, shapedIn } from "./credentials.ts";
import { isObject, parseJson, stringifyJson } from "./json.ts";
import type { Settings } from "./settings.ts";

export const MASK = "[secret]";

const MOST_REMEMBERED = 1000;
/** Of a secret that a reply has cut short, this much is enough to know it by. */
const HEAD = 8;
/** Masking such a password wherever it stands would garble references and prompts, and so give it away. */
const WORD = /^(.{0,7}|\d+|([A-Z]?[a-z]{1,14}|[A-Z]{1,14}|ComfyUI)\d{0,4})$/s;
/** Several words, which a file may be named after too. */
const PHRASE = /^[a-z]+([ _-][a-z]+)+$/i;
const AFTER_LABEL = /(key|token|secret|pass(word|wd|phrase)?|pwd|auth|bearer)(( is)?[ :=]{1,3}|\b[^\n]{0,60}["'])$/i;

/** By the list of secrets, which the settings of all the servers share. */
const remembered = new WeakMap<Settings["secrets"], Set<string>>();

/** From now on this process masks these as it does the settings' own, since a log or an error may repeat them. */
export function rememberSecrets(settings: Settings, secrets: string[]): void {
  if (secrets.length === 0) return;
  const all = new Set([...(remembered.get(settings.secrets) ?? []), ...secrets.map((secret) => secret.trim())]);
  remembered.set(settings.secrets, new Set([...all].slice(-MOST_REMEMBERED)));
}

const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);

/** Those that the text may hold, as typed, quoted or in an address. Longest first, since one may contain another. */
function secretsFor(text: string, settings: Settings, typed: string[] = []): string[] {
  const known = [...settings.secrets, ...(remembered.get(settings.secrets) ?? []), ...typed];
  const found = known.filter(Boolean).flatMap((secret) => {
    const forms = [secret, escaped(secret), escaped(escaped(secret)), encodeURIComponent(secret.toWellFormed())];
    return forms.some((form) => text.includes(form.slice(0, HEAD))) ? forms : [];
  });
  return [...new Set([...found, ...shapedIn(text)])].sort((a, b) => b.length - a.length);
}

/** Those that stand whole in the text. */
export function secretsIn(text: string, settings: Settings): string[] {
  return secretsFor(text, settings).filter((secret) => text.includes(escaped(secret)));
}

/** Whether this occurrence is the secret, and not a word or a file name that is spelt like it. */
function isMeant(secret: string, before: string, after: string): boolean {
  const isInName = /^([\w/\\-]|\.\w)/.test(after) || /([\w/\\-]|\b(server|template|pack|auto):)$/.test(before);
  if (WORD.test(secret)) return !isInName && (AFTER_LABEL.test(before) || (before.endsWith(":") && after[0] === "@"));
  return !(isInName && PHRASE.test(secret));
}

function maskOne(text: string, secret: string): string {
  const head = secret.slice(0, HEAD);
  let [result, done] = ["", 0];
  for (let at = text.indexOf(head); at >= 0; at = text.indexOf(head, Math.max(at + 1, done))) {
    let end = at + head.length;
    while (end - at < secret.length && text[end] === secret[end - at]) end++;
    const isThere = end - at === secret.length || text[end] === "…";
    if (!isThere || !isMeant(secret, text.slice(Math.max(0, at - 80), at), text.slice(end, end + 2))) continue;
    result += text.slice(done, at) + MASK;
    done = end;
  }
  return result + text.slice(done);
}

export function redact(text: string, settings: Settings): string {
  return secretsFor(text, settings).reduce(maskOne, text);
}

/**
 * JSON text without secrets. Only string values change, so it stays JSON. `typed` are this very document's own, which
 * go wherever they are a whole value: the editor saves widgets without their names.
 */
export function redactJson(json: string, settings: Settings, typed: string[] = []): string {
  const secrets = secretsFor(json, settings, typed);
  if (secrets.length === 0) return json;
  const isLabel = (value: unknown): boolean =>
    typeof value === "string" && value.length < 100 && holdsCredential(value);
  function mask(value: unknown, isLabelled: () => boolean): unknown {
    if (typeof value === "string")
      return typed.includes(value) || (secrets.includes(value) && isLabelled()) ? MASK : secrets.reduce(maskOne, value);
    if (Array.isArray(value)) return value.map((item) => mask(item, isLabelled));
    if (!isObject(value)) return value;
    const entries = Object.entries(value);
    const labelled = (key: string) => (): boolean => isLabel(key) || Object.values(value).flat().some(isLabel);
    return Object.fromEntries(entries.map(([key, item]) => [key, mask(item, labelled(key))]));
  }
  return stringifyJson(mask(parseJson(json), () => false));
}

/** `redactJson` for a value. It is given back itself if it holds no secret. */
export function redactValue<T>(value: T, settings: Settings, typed?: string[]): T {
  const json = stringifyJson(value);
  const masked = json && redactJson(json, settings, typed);
  return masked === json ? value : (parseJson(masked) as T);
}

/** Whether a value was masked, as against a prompt that happens to have the word in brackets. */
export function wasMasked(text: string): boolean {
  return text === MASK || /(Bearer |[=:/"])\[secret\]/.test(text);
}
