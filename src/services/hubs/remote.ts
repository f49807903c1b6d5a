// From a pasted link to one file whose size, hash and format are known, before any of it is written.

import { deadline } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import { Unreachable } from "../../base/net/errors.ts";
import type { Answer } from "../../base/net/send.ts";
import type { Settings } from "../../base/settings.ts";
import { formatBytes, quote } from "../../base/text.ts";
import type { Context } from "../context.ts";
import { civitai } from "./civitai.ts";
import { allowedFormat, type Format, formatOf, OPENING_BYTES, refusePickle } from "./formats.ts";
import { github } from "./github.ts";
import { allowedLink } from "./hosts.ts";
import { asSha256, type Hub, type HubFile, nameIn } from "./hub.ts";
import { huggingFace } from "./hugging-face.ts";
import { keepProbedSize, probedSize } from "./probed.ts";
import { loginHint, type Reach, request, shown } from "./request.ts";

const PROBE_TIMEOUT_MS = 22_000;

const HUBS: [read: Hub, hosts: string[], mirror?: "HF_ENDPOINT" | "COMFYUI_CIVITAI_URL"][] = [
  [huggingFace, ["huggingface.co", "hf.co"], "HF_ENDPOINT"],
  [civitai, ["civitai.com", "civitai.red", "civitai.green"], "COMFYUI_CIVITAI_URL"],
  [github, ["github.com"]],
];

export interface Wanted {
  url: string;
  /** The name to save it under, with any subfolder. */
  filename?: string;
  sha256?: string;
}

export interface Remote extends HubFile {
  format: Format;
  /** Changes when the file does. */
  validator?: string;
  /** `size` is the host's own count, and not a hub's rounded one. */
  exact: boolean;
}

/** The guards that need no connection. */
export function checkLink({ url, filename }: Wanted, settings: Settings): URL {
  const link = allowedLink(url, settings);
  for (const name of [nameIn(link), filename ?? ""]) refusePickle(name, settings);
  return link;
}

async function locate(wanted: Wanted, reach: Reach): Promise<HubFile> {
  const link = checkLink(wanted, reach.settings);
  const [read] =
    HUBS.find(
      ([, hosts, mirror]) =>
        hosts.includes(link.hostname.replace(/^www\./, "")) ||
        (mirror && link.href.startsWith(`${reach.settings[mirror]}/`)),
    ) ?? [];
  return read ? read(link, wanted.filename, reach) : { url: link, name: nameIn(link) };
}

/** The size of the whole file, from an answer with all of it or a part. */
export function wholeSize({ status, headers }: Response): number | undefined {
  const size = status === 206 ? headers.get("content-range")?.split("/")[1] : headers.get("content-length");
  return Number(size) || undefined;
}

export function validatorOf({ headers }: Response): string | undefined {
  return headers.get("etag") ?? headers.get("last-modified") ?? undefined;
}

function publishedHash(file: HubFile, hops: Answer["hops"]): string | undefined {
  const tags = hops.flatMap(({ url, headers }) => [
    headers.get("x-linked-etag"),
    file.etagIsHash && url.origin === file.url.origin && headers.get("etag"),
  ]);
  return file.sha256 ?? tags.map(asSha256).find(Boolean);
}

async function openingOf({ body }: Response, count: number): Promise<Buffer> {
  let opening = Buffer.alloc(0);
  for await (const chunk of body ?? []) {
    opening = Buffer.concat([opening, chunk]);
    if (opening.length >= count) break;
  }
  return opening.subarray(0, count);
}

function notAModel(file: HubFile, format: Format, opening: Buffer): Refusal {
  const isText = /^\s*[<{]/.test(new TextDecoder().decode(opening));
  const found = isText
    ? "a web page or an error message"
    : `something that starts ${quote(opening.toString("latin1"))}`;
  return new Refusal(
    "invalid_file",
    `${shown(file.url)} gave ${found}, not a ${format.name} file, so nothing was saved. ${loginHint(file)}`,
  );
}

export function checkCeiling(size: number, { COMFYUI_DOWNLOAD_MAX_GB: ceiling }: Settings): void {
  if (ceiling === undefined || size <= ceiling * 1e9) return;
  throw new Refusal(
    "limit_exceeded",
    `At ${formatBytes(size)}, the file is over the ceiling of COMFYUI_DOWNLOAD_MAX_GB=${ceiling}.`,
  );
}

/** Asks for the first few bytes, since signed storage links refuse HEAD and a login page shows only in the body. */
async function probe(file: HubFile, reach: Reach, count = OPENING_BYTES): Promise<Answer & { opening: Buffer }> {
  const done = new AbortController();
  const signal = deadline(PROBE_TIMEOUT_MS, AbortSignal.any([reach.signal, done.signal]));
  try {
    const answer = await request(file, { range: `bytes=0-${count - 1}` }, { settings: reach.settings, signal });
    return { ...answer, opening: await openingOf(answer.response, count) };
  } catch (error) {
    reach.signal.throwIfAborted();
    throw error instanceof Refusal ? error : new Unreachable(`${file.url.host} stopped answering.`, "dropped");
  } finally {
    done.abort();
  }
}

export async function firstBytes(remote: Remote, count: number, reach: Reach): Promise<Buffer> {
  return (await probe(remote, reach, count)).opening;
}

/** What the host itself says of a file, once its first bytes have shown it to be a model. */
async function askHost(
  file: HubFile,
  format: Format,
  reach: Context,
): Promise<Pick<Remote, "size" | "sha256" | "validator">> {
  const known = await probedSize(file, reach.state);
  if (known) return { size: known, sha256: file.sha256 };
  const { response, hops, opening } = await probe(file, reach);
  if (!format.opensWith(opening)) throw notAModel(file, format, opening);
  const size = wholeSize(response);
  if (size) await keepProbedSize(file, size, reach.state);

  let sha256 = publishedHash(file, hops);
  // Some mirrors of Hugging Face give the hash only to HEAD, which is what its own client sends.
  if (!sha256 && file.etagIsHash) {
    const head = await request({ ...file, method: "HEAD" }, {}, reach).catch(() => undefined);
    sha256 = publishedHash(file, head?.hops ?? []);
  }
  return { size, sha256, validator: validatorOf(response) };
}

/** `anonymous` sees what ComfyUI-Manager would, which has no token. */
export async function findRemote(wanted: Wanted, context: Context, { anonymous = false } = {}): Promise<Remote> {
  const file = await locate(wanted, context);
  if (anonymous) file.login = file.login && { ...file.login, token: undefined, withheld: true };
  const format = allowedFormat(formatOf(file.name) ? file.name : (wanted.filename ?? file.name), context.settings);
  const { size, sha256, validator } = await askHost(file, format, context);
  if (wanted.sha256 && sha256 && wanted.sha256 !== sha256) {
    throw new Refusal(
      "conflict",
      `${shown(file.url)} has the SHA-256 ${sha256}, and ${wanted.sha256} was expected. It is another file, or it has been replaced.`,
    );
  }
  return {
    ...file,
    format,
    size: size ?? file.size,
    exact: size !== undefined,
    sha256: wanted.sha256 ?? sha256,
    validator,
  };
}
