// The one place that calls `fetch`: redirects, credentials, time-outs and retries.
import { retry } from "../async.ts";
import { codeOf, messageOf, Refusal } from "../errors.ts";
import { stringifyJson } from "../json.ts";
import type { Content } from "../runtime/file-content.ts";
import { isSmall, readText } from "./body.ts";
import { HttpError, type Silence, Unreachable } from "./errors.ts";
import { multipart } from "./multipart.ts";

const REPLY_TIMEOUT_MS = 20_000;
const MAX_REDIRECTS = 8;
const MAX_ERROR_BYTES = 20_000_000;
/** A server that asks for a longer pause is reported, not waited for. */
const LONGEST_RETRY_AFTER_MS = 5000;

/** Who is asked: what it may be sent, and how its failures are worded. */
export interface Peer {
  /** Headers that go to this origin alone, wherever redirects lead. */
  credentials?: { origin: string; headers: Record<string, string> };
  /** Throws to forbid an address, before it is contacted. */
  checkHop?(url: URL): void | Promise<void>;
  /** Whether a read is sent again when its connection breaks. */
  retriesDrops?: boolean;
  silent(cause: Silence, detail: string, url: URL): string;
  failed(response: Response, body: string): Unreachable | HttpError;
}

export interface RequestOptions {
  /** Unset: GET, or POST with a body. */
  method?: string;
  query?: Record<string, string | number | boolean>;
  /** For the first origin alone. */
  headers?: Record<string, string>;
  /** For every hop, such as `range`. */
  publicHeaders?: Record<string, string>;
  json?: unknown;
  body?: string | Uint8Array<ArrayBuffer> | FormData;
  /** The bytes of the file in a form. */
  file?: Content;
  signal?: AbortSignal;
  /** How long the server may stay silent, before its reply or within it. */
  timeoutMs?: number;
  /** The caller watches the body for stalls itself. */
  unwatchedBody?: boolean;
  /** For a GET that changes something. */
  once?: boolean;
}

export interface Answer {
  response: Response;
  /** The headers of every answer on the way, the last included. */
  hops: { url: URL; headers: Headers }[];
}

type InTime = <T>(step: Promise<T>) => Promise<T>;

/** Passes a successful answer to `read`. Reads are tried again, `read` included; nothing else is safe to repeat. */
export function send<T>(
  address: string | URL,
  peer: Peer,
  options: RequestOptions,
  read: (answer: Answer) => T | Promise<T>,
): Promise<T> {
  const url = new URL(address);
  for (const [name, value] of Object.entries(options.query ?? {})) url.searchParams.set(name, String(value));
  const method = methodOf(options);
  return retry(async () => read(await exchange(url, method, peer, options)), {
    retries: isRead(method) && !options.once ? 2 : 0,
    pauseMs: 50,
    factor: 5,
    signal: options.signal,
    when: (error) => isPassing(error, peer),
  });
}

export function methodOf({ method, json, body }: RequestOptions): string {
  return method ?? (json === undefined && body === undefined ? "GET" : "POST");
}

function isRead(method: string): boolean {
  return method === "GET" || method === "HEAD";
}

function isPassing(error: unknown, peer: Peer): boolean {
  if (!(error instanceof Unreachable || error instanceof HttpError)) return false;
  if (error.retryAfterMs !== undefined) return error.retryAfterMs <= LONGEST_RETRY_AFTER_MS;
  return Boolean(peer.retriesDrops) && error.cause === "dropped";
}

/** Redirects are walked here, since `fetch` would hand custom headers to any origin. A body is never sent on. */
async function exchange(first: URL, method: string, peer: Peer, options: RequestOptions): Promise<Answer> {
  const isJson = options.json !== undefined;
  const form = options.body instanceof FormData ? multipart(options.body, options.file) : undefined;
  const body = isJson ? stringifyJson(options.json) : (form?.stream ?? options.body);
  const hops: Answer["hops"] = [];
  for (let url = first; hops.length <= MAX_REDIRECTS; ) {
    if (peer.checkHop) await peer.checkHop(url);
    const headers = {
      ...options.publicHeaders,
      ...(isJson && { "content-type": "application/json" }),
      ...form?.headers,
      ...(url.origin === peer.credentials?.origin && peer.credentials.headers),
      ...(url.origin === first.origin && options.headers),
    };
    const { signal, inTime } = watchSilence(url, peer, options);
    const response = await inTime(fetch(url, { method, headers, body, signal, redirect: "manual" }));
    hops.push({ url, headers: response.headers });
    if (response.ok) return { response: options.unwatchedBody ? response : await watched(response, inTime), hops };
    const location = isRead(method) && response.status < 400 && response.headers.get("location");
    const next = location && URL.parse(location, url.href);
    if (!next) throw await failureOf(response, peer, inTime);
    await response.body?.cancel();
    url = next;
  }
  throw new Refusal("server_error", `${first.origin}${first.pathname} redirects more than ${MAX_REDIRECTS} times.`);
}

/** `inTime` turns a step that breaks or stays silent too long into `Unreachable`. */
function watchSilence(url: URL, peer: Peer, options: RequestOptions): { signal: AbortSignal; inTime: InTime } {
  const timeout = new AbortController();
  return {
    signal: options.signal ? AbortSignal.any([options.signal, timeout.signal]) : timeout.signal,
    async inTime(step) {
      const timer = setTimeout(() => timeout.abort(new Error("no answer")), options.timeoutMs ?? REPLY_TIMEOUT_MS);
      try {
        return await step;
      } catch (error) {
        options.signal?.throwIfAborted();
        const cause = timeout.signal.aborted ? "timeout" : wasRefused(error) ? "refused" : "dropped";
        // A query may hold a token or a signature.
        throw new Unreachable(peer.silent(cause, messageOf(error).replaceAll(url.search, ""), url), cause);
      } finally {
        clearTimeout(timer);
      }
    },
  };
}

/** Each runtime says it in another place. */
function wasRefused(error: unknown): boolean {
  return /refused|ENOTFOUND|dns error/i.test(
    `${codeOf(error)} ${messageOf(error)} ${messageOf((error as Error).cause)}`,
  );
}

async function failureOf(response: Response, peer: Peer, inTime: InTime): Promise<Refusal> {
  const body = await inTime(readText(response, MAX_ERROR_BYTES, "The reply")).catch(() => "");
  const failure = peer.failed(response, body);
  failure.retryAfterMs = retryAfterOf(response);
  return failure;
}

/** In milliseconds, if a busy server says when to come back. It may give seconds, or a date. */
export function retryAfterOf({ status, headers }: Response): number | undefined {
  if (status !== 429 && status !== 503) return undefined;
  // Hugging Face tells its quota with every answer, as in `"api";r=0;t=55`. It is the cause only if none remains.
  const untilReset = /;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)/.exec(headers.get("ratelimit") ?? "")?.[1];
  const asked = untilReset ?? headers.get("retry-after") ?? "";
  const ms = /^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

/** Each chunk is awaited as the reply's start was, so that a body that stalls or breaks is a clear failure too. */
async function watched(response: Response, inTime: InTime): Promise<Response> {
  if (response.status === 204 || response.status === 205) return response;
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
