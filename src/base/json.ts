// JSON as ComfyUI's Python writes it: integers of any size, and bare NaN and Infinity.

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

// A reviver is many times slower than a plain parse, so it runs only on text that may need it.
const LONG_INTEGER = /[^."\d](?:\d{17,}|9\d{15})(?![.\deE])/;
const STRING_OR_NON_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"|-?Infinity|NaN/g;

function exactIntegers(_key: string, value: unknown, context?: { source?: string }): unknown {
  const inexact = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return inexact && context?.source && /^-?\d+$/.test(context.source) ? BigInt(context.source) : value;
}

/** Integers beyond 2^53 become bigints. NaN and Infinity become null, as they do in ComfyUI's frontend. */
export function parseJson(text: string, { exact = true } = {}): unknown {
  const reviver = exact && (LONG_INTEGER.test(text) || /^\d{16}/.test(text)) ? exactIntegers : undefined;
  try {
    return JSON.parse(text, reviver);
  } catch {
    return JSON.parse(
      text.replace(STRING_OR_NON_FINITE, (token) => (token.startsWith('"') ? token : "null")),
      reviver,
    );
  }
}

/** The inverse of `parseJson`: a bigint is written as a bare integer. */
export function stringifyJson(value: unknown, indent?: number | string): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    return JSON.stringify(value, (_key, item) => (typeof item === "bigint" ? JSON.rawJSON(`${item}`) : item), indent);
  }
}

/** Text copied from a chat has its JSON in a Markdown fence, often with words around it. Other text is all `json`. */
export function splitFence(text: string): { before: string; json: string; after: string } {
  const opening = /^\s*[[{]/.test(text) ? null : /```\w*\s*/.exec(text);
  const start = opening ? opening.index + opening[0].length : text.length;
  const before = text.slice(0, start);
  const json = text.slice(start, Math.max(start, text.lastIndexOf("```")));
  // With a second fence, there is no telling which one was meant.
  if (!json || /^ *```/m.test(json)) return { before: "", json: text, after: "" };
  return { before, json, after: text.slice(start + json.length) };
}
