// The kinds of value that a setting can have, each read from text as people type it.
import { delimiter, resolve } from "node:path";
import { Refusal } from "./errors.ts";
import { expandPath } from "./expand-path.ts";

export function fail(reason: string): never {
  throw new Refusal("bad_setting", reason);
}

export const text = (value: string): string => value;
export const list = (value: string): string[] => value.split(/[\s,]+/).filter(Boolean);
export const words = (value: string): string[] =>
  (value.match(/(?:"[^"]*"|[^\s"])+/g) ?? []).map((word) => word.replaceAll('"', ""));
export const path = (value: string): string => resolve(typedPath(value));
export const paths = (value: string): string[] => value.split(delimiter).filter(Boolean).map(path);

export function flag(value: string): boolean {
  if (/^(true|1|yes|on)$/i.test(value)) return true;
  return /^(false|0|no|off)$/i.test(value) ? false : fail("must be true or false");
}

export function amount(value: string): number {
  return /^\d+(\.\d+)?$/.test(value) ? Number(value) : fail("must be a number such as 5 or 2.5");
}

/** People type `host:8188`, or paste the address bar with its trailing slash and `#workflow-id`. */
export function address(value: string): string {
  const url = URL.parse(value.includes("://") ? value : `http://${value}`);
  if (!url || !/^https?:$/.test(url.protocol)) return fail("must be an address such as http://localhost:8188");
  if (url.username || url.password) return fail("must not hold a password: use COMFYUI_USER and COMFYUI_PASSWORD");
  return url.origin + url.pathname.replace(/\/+$/, "");
}

export function headerValue(value: string): string {
  return /^[\x20-\x7e]+$/.test(value) ? value : fail("must be plain ASCII on one line");
}

export function headerName(value: string): string {
  return /^[\w-]+$/.test(value) ? value : fail("must be a header name such as X-API-Key");
}

/** `Name: value; Other: value`, a line each, or a JSON object. A cookie's own `; a=b` stays in its value. */
export function headers(value: string): Record<string, string> {
  const pairs = value.startsWith("{")
    ? Array.from(value.matchAll(/"([^"]*)"\s*:\s*"([^"]*)"/g))
    : value.split(/\s*[;,\n]\s*(?=[\w-]+\s*:(?!\/\/))/).map((pair) => /^([\w-]+)\s*[:=]\s*(.*?);?$/s.exec(pair));
  const entries = (pairs.length ? pairs : [null]).map((pair) => {
    const [, name = "", text = ""] = pair ?? fail("must be `Name: value`, with `;` between headers");
    return [headerName(name).toLowerCase(), headerValue(text)];
  });
  return Object.fromEntries(entries);
}

/** A path as people type or paste it: in quotes, as a `file:` address, or with `~` or `%USERPROFILE%`. */
export function typedPath(value: string): string {
  return expandPath(unquote(value.trim()));
}

export function unquote(value: string): string {
  return value.replace(/^(["'])(.*)\1$/, "$2");
}
