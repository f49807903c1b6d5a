// Requests to ComfyUI: its address, its credentials, and what to say when it fails.
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf, Refusal } from "../../base/errors.ts";
import { parseJson, stringifyJson } from "../../base/json.ts";
import { formatBytes, quote } from "../../base/text.ts";
import type { Server } from "./server.ts";

const REPLY_TIMEOUT_MS = 20_000;
const RETRY_DELAYS_MS = [50, 250];
const MAX_REDIRECTS = 5;
const SMALL_BYTES = 100_000;
const GATEWAY_FAILURES = new Set([502, 503, 504]);

/** No answer came from ComfyUI itself. Unless `cause` says otherwise, the request may still have taken effect. */
export class Unreachable extends Refusal {
  constructor(
    message: string,
    override readonly cause: "refused" | "timeout" | "dropped",
  ) {
    super("unreachable", message);
  }
}

export class HttpError extends Refusal {
  constructor(
    message: string,
    readonly status: number,
    readonly body: string,
  ) {
    super(status === 401 || status === 403 ? "unauthorized" : "server_error", message);
  }
}

export interface RequestOptions {
  method?: string;
  query?: Record<string, string | number | boolean>;
  headers?: Record<string, string>;
  json?: unknown;
  body?: string | Uint8Array<ArrayBuffer> | FormData;
  signal?: AbortSignal;
  /** How long the server may stay silent, before its reply or within it. */
  timeoutMs?: number;
}

/** The result, or undefined where the server has no such thing. An unknown route gives 405 to a POST. */
export async function ifFound<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof HttpError && (error.status === 404 || error.status === 405)) return undefined;
    throw error;
  }
}

/** Setting up a stream for it would take longer than reading it. */
export function isSmall({ headers }: Response): boolean {
  return !headers.has("content-encoding") && Number(headers.get("content-length") ?? Infinity) <= SMALL_BYTES;
}

/** A body as text, given up as soon as it passes `maxBytes`. */
export async function readText(response: Response, maxBytes: number, what: string): Promise<string> {
  if (isSmall(response) && maxBytes >= SMALL_BYTES) return new TextDecoder().decode(await response.bytes());
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw new Refusal("uncoded", `${what} is larger than the limit of ${formatBytes(maxBytes)}.`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

export class Http {
  constructor(private readonly serverOf: () => Server) {}

  get server(): Server {
    return this.serverOf();
  }

  get url(): string {
    return this.server.url;
  }

  get isCloud(): boolean {
    return this.server.dialect === "cloud";
  }

  /** A successful response. */
  request(path: string, options: RequestOptions = {}): Promise<Response> {
    return this.retried(path, options, (response) => response);
  }

  /** The JSON of a successful response; undefined for an empty one. */
  async json<T>(path: string, options: RequestOptions = {}): Promise<T> {
    const text = await this.retried(path, options, (response) => response.text());
    return (text ? this.parse(text, path) : undefined) as T;
  }

  /** The text of a successful response, given up as soon as it passes `maxBytes`. */
  text(path: string, maxBytes: number, what: string, options: RequestOptions = {}): Promise<string> {
    return this.retried(path, options, (response) => readText(response, maxBytes, what));
  }

  parse(text: string, path: string, options?: { exact: boolean }): unknown {
    try {
      return parseJson(text, options);
    } catch {
      throw new Refusal(
        "uncoded",
        `${this.url}${path} answered ${quote(text)}, not JSON. Is that ComfyUI, or a login page in front of it?`,
      );
    }
  }

  /** A read is tried again after a hiccup; nothing else is safe to repeat. */
  private async retried<T>(
    path: string,
    options: RequestOptions,
    use: (response: Response) => T | Promise<T>,
  ): Promise<T> {
    const method = options.method ?? (options.json === undefined && options.body === undefined ? "GET" : "POST");
    for (const delay of method === "GET" ? RETRY_DELAYS_MS : []) {
      try {
        return await use(await this.attempt(method, path, options));
      } catch (error) {
        if (!(error instanceof Unreachable && error.cause === "dropped")) throw error;
        await sleep(delay, undefined, { signal: options.signal });
      }
    }
    return use(await this.attempt(method, path, options));
  }

  private async attempt(method: string, path: string, options: RequestOptions): Promise<Response> {
    const url = new URL(this.url + path);
    for (const [name, value] of Object.entries(options.query ?? {})) url.searchParams.set(name, String(value));
    const isJson = options.json !== undefined;
    const headers = {
      ...this.server.headers,
      ...(isJson && { "content-type": "application/json" }),
      ...options.headers,
    };
    const timeout = new AbortController();
    const signal = options.signal ? AbortSignal.any([options.signal, timeout.signal]) : timeout.signal;
    const inTime = async <T>(step: Promise<T>): Promise<T> => {
      const timer = setTimeout(() => timeout.abort(), options.timeoutMs ?? REPLY_TIMEOUT_MS);
      try {
        return await step;
      } catch (error) {
        options.signal?.throwIfAborted();
        if (!timeout.signal.aborted) throw this.unreachable(error);
        throw new Unreachable(
          `ComfyUI at ${this.url} did not answer in time. It may be busy loading; try again.`,
          "timeout",
        );
      } finally {
        clearTimeout(timer);
      }
    };
    const body = isJson ? stringifyJson(options.json) : options.body;
    const response = await watched(await inTime(fetchGuardingHeaders(url, { method, headers, body, signal })), inTime);
    if (response.ok) return response;
    throw this.failure(`${method} ${path}`, response, await response.text().catch(() => ""));
  }

  private unreachable(error: unknown): Unreachable {
    const detail = `${codeOf(error)} ${messageOf(error)} ${messageOf((error as Error).cause)}`;
    if (/refused|ENOTFOUND|dns error/i.test(detail)) {
      return new Unreachable(
        `Nothing answers at ${this.url}. Start ComfyUI, or correct COMFYUI_SERVER_URL.`,
        "refused",
      );
    }
    return new Unreachable(`The connection to ComfyUI at ${this.url} failed: ${messageOf(error)}`, "dropped");
  }

  private failure(request: string, { status, headers }: Response, body: string): Refusal {
    if (GATEWAY_FAILURES.has(status)) {
      return new Unreachable(
        `The proxy at ${this.url} answered ${status}: ComfyUI behind it is down or busy.`,
        "dropped",
      );
    }
    const target = URL.parse(headers.get("location") ?? "")?.origin;
    const hint =
      status === 401 || status === 403
        ? " Check COMFY_API_KEY and COMFY_API_HEADER, or COMFYUI_USER and COMFYUI_PASSWORD."
        : target
          ? ` It redirects to ${target}; if that is ComfyUI, put it in COMFYUI_SERVER_URL.`
          : "";
    return new HttpError(
      `${this.url} answered ${status} to ${request}${body && `: ${quote(body, 300)}`}.${hint}`,
      status,
      body,
    );
  }
}

/** Each chunk is awaited as the reply's start was, so that a body that stalls or breaks is a clear failure too. */
async function watched(response: Response, inTime: <T>(step: Promise<T>) => Promise<T>): Promise<Response> {
  if (response.status === 204) return response;
  if (isSmall(response)) return new Response(await inTime(response.bytes()), response);
  const reader = response.body?.getReader();
  if (!reader) return response;
  const body = new ReadableStream({
    async pull(stream) {
      const { done, value } = await inTime(reader.read());
      if (done) stream.close();
      else stream.enqueue(value);
    },
    cancel: (reason) => reader.cancel(reason),
  });
  return new Response(body, response);
}

/** `fetch` would hand custom headers to whatever origin a redirect names. A body is never sent on. */
async function fetchGuardingHeaders(first: URL, init: RequestInit): Promise<Response> {
  let url = first;
  for (let hop = 0; ; hop++) {
    const headers = url.origin === first.origin ? init.headers : undefined;
    const response = await fetch(url, { ...init, headers, redirect: "manual" });
    const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
    if (!location || init.method !== "GET" || hop === MAX_REDIRECTS) return response;
    await response.body?.cancel();
    url = new URL(location, url);
  }
}
