// The habits of Python and aiohttp that show on the wire.
import { isObject, type JsonObject, parseJson } from "../base/json.ts";

/** An exception as ComfyUI reports it: its Python class and its text. */
export class PythonError extends Error {
  readonly type: string;

  constructor(type: string, message: string) {
    super(message);
    this.type = type;
  }
}

export function exceptionOf(error: unknown): {
  exception_type: string;
  exception_message: string;
  traceback: string[];
} {
  return {
    exception_type: error instanceof PythonError ? error.type : "RuntimeError",
    exception_message: (error as Error).message,
    traceback: ['  File "execution.py", line 1, in execute\n'],
  };
}

/** `json.dumps`: exact integers, bare NaN and Infinity, and only ASCII. */
export function dumps(value: unknown): string {
  const bare = (item: unknown): boolean =>
    typeof item === "bigint" || (typeof item === "number" && !Number.isFinite(item));
  return JSON.stringify(value, (_key, item) => (bare(item) ? `\0bare:${item}` : item))
    .replace(/"\\u0000bare:([-\w]+)"/g, "$1")
    .replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function repr(value: unknown): string {
  if (typeof value === "string") return `'${value.replaceAll("\\", "\\\\")}'`;
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(repr).join(", ")}]`;
  return isObject(value) ? dumps(value) : String(value ?? "None");
}

export function str(value: unknown): string {
  return typeof value === "string" ? value : repr(value);
}

function numeric(value: unknown, converter: string, accepted: string): number | bigint {
  if (typeof value === "bigint") return value;
  if (typeof value === "number" || typeof value === "boolean") return Number(value);
  const given = value === null ? "NoneType" : Array.isArray(value) ? "list" : "dict";
  throw new PythonError("TypeError", `${converter}() argument must be ${accepted} or a real number, not '${given}'`);
}

export function int(value: unknown): number | bigint {
  if (typeof value === "string") {
    if (/^\s*[-+]?\d+\s*$/.test(value)) return Number.isSafeInteger(Number(value)) ? Number(value) : BigInt(value);
    throw new PythonError("ValueError", `invalid literal for int() with base 10: ${repr(value)}`);
  }
  const number = numeric(value, "int", "a string, a bytes-like object");
  return typeof number === "bigint" ? number : Math.trunc(number);
}

export function float(value: unknown): number {
  if (typeof value !== "string") return Number(numeric(value, "float", "a string"));
  if (value.trim() && !Number.isNaN(Number(value))) return Number(value);
  throw new PythonError("ValueError", `could not convert string to float: ${repr(value)}`);
}

export function json(value: unknown, status = 200): Response {
  return new Response(dumps(value), { status, headers: { "Content-Type": "application/json; charset=utf-8" } });
}

export function text(body: string, status: number): Response {
  return new Response(body, { status, headers: { "Content-Type": "text/plain; charset=utf-8" } });
}

export function empty(status = 200): Response {
  return new Response(null, { status });
}

/** Throws on anything but a JSON object, which ends as the plain 500 that ComfyUI gives. */
export async function bodyOf(request: { text(): Promise<string> }): Promise<JsonObject> {
  const body = parseJson(await request.text());
  if (!isObject(body)) throw new PythonError("TypeError", "the body is not an object");
  return body;
}
