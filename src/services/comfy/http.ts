// Requests to ComfyUI, and what to say when one fails.
import { decodeText } from "../../base/decode.ts";
import { Refusal } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { readBytes } from "../../base/net/body.ts";
import { HttpError, type Silence, Unreachable } from "../../base/net/errors.ts";
import { methodOf, type Peer, type RequestOptions, send } from "../../base/net/send.ts";
import { quote } from "../../base/text.ts";
import { type Server, V2_PATH } from "./server.ts";

const GATEWAY_FAILURES = new Set([502, 503, 504]);
const LOGIN_PAGE = "Is that ComfyUI, or a login page in front of it?";
const CREDENTIALS = "Check COMFY_API_KEY and COMFY_API_HEADER, COMFYUI_USER and COMFYUI_PASSWORD, or COMFYUI_HEADERS.";

export class Http {
  constructor(private readonly serverOf: () => Server) {}

  get server(): Server {
    return this.serverOf();
  }

  /** A successful response. */
  request(path: string, options: RequestOptions = {}): Promise<Response> {
    return this.send(path, options, (response) => response);
  }

  /** The JSON of a successful response; undefined for an empty one. */
  async json<T>(path: string, options: RequestOptions = {}): Promise<T> {
    const text = await this.send(path, options, (response) => response.text());
    return (text ? this.parse(text, path) : undefined) as T;
  }

  /** The text of a successful response, given up as soon as it passes `maxBytes`. */
  text(path: string, maxBytes: number, what: string, options: RequestOptions = {}): Promise<string> {
    return this.send(path, options, async (response) => decodeText(await readBytes(response, maxBytes, what), what));
  }

  /** A file of the server's editor, which unlike any other answer may be a web page. */
  editorFile(path: string, options: RequestOptions = {}): Promise<Response> {
    return this.send(path, options, (response) => response, true);
  }

  parse(text: string, path: string, options?: { exact: boolean }): unknown {
    try {
      return parseJson(text, options);
    } catch {
      throw new Refusal("server_error", `${this.server.url}${path} answered ${quote(text)}, not JSON. ${LOGIN_PAGE}`);
    }
  }

  /** What `read` makes of a successful response. It starts again if the connection breaks. */
  async send<T>(
    path: string,
    options: RequestOptions,
    read: (response: Response) => T | Promise<T>,
    mayBePage = false,
  ): Promise<T> {
    const { url, headers, dialect } = this.server;
    // Answered as the server would, so that whatever can do without a route goes on without a request.
    if (dialect === "v2" && !path.startsWith(V2_PATH))
      throw new HttpError(`${url} speaks API v2, which only runs workflows and has nothing like ${path}.`, 404, "");
    const address = new URL(url + path);
    const peer: Peer = {
      credentials: { origin: address.origin, headers },
      retriesDrops: true,
      silent: (cause, detail) => describeSilence(url, cause, detail),
      failed: (response, body) => failureOf(url, `${methodOf(options)} ${path}`, response, body),
    };
    return send(address, peer, options, async ({ response }) => {
      if (mayBePage || !response.headers.get("content-type")?.startsWith("text/html")) return read(response);
      await response.body?.cancel();
      throw new Refusal("unauthorized", `${url}${path} answered with a web page. ${LOGIN_PAGE} ${CREDENTIALS}`);
    });
  }
}

function describeSilence(url: string, cause: Silence, detail: string): string {
  if (cause === "timeout") return `ComfyUI at ${url} did not answer in time. It may be busy loading; try again.`;
  if (cause === "refused") return `Nothing answers at ${url}. Start ComfyUI, or correct COMFYUI_SERVER_URL.`;
  return `The connection to ComfyUI at ${url} failed: ${detail}`;
}

function failureOf(url: string, request: string, { status, headers }: Response, body: string): Unreachable | HttpError {
  if (GATEWAY_FAILURES.has(status))
    return new Unreachable(`The proxy at ${url} answered ${status}: ComfyUI behind it is down or busy.`, "dropped");
  const target = URL.parse(headers.get("location") ?? "")?.origin;
  const hint =
    status === 401 || status === 403
      ? ` ${CREDENTIALS}`
      : target
        ? ` It redirects to ${target}; if that is ComfyUI, put it in COMFYUI_SERVER_URL. If it is a login page: ${CREDENTIALS}`
        : "";
  const said = body && `: ${quote(body, 300)}`;
  return new HttpError(`${url} answered ${status} to ${request}${said}.${hint}`, status, body);
}
