// Fetching one file to disk: resumed, hashed on the way, and given its name only once it is known to be right.
import { createHash, type Hash } from "node:crypto";
import { type FileHandle, mkdir, open, readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { sleep } from "../../../base/async.ts";
import { messageOf, Refusal } from "../../../base/errors.ts";
import { ifPresent, move, remove } from "../../../base/files.ts";
import { hashSoFar, sha256 } from "../../../base/hash.ts";
import { Unreachable } from "../../../base/net/errors.ts";
import { release } from "../../../base/runtime/memory.ts";
import { formatBytes } from "../../../base/text.ts";
import type { Context } from "../../../services/context.ts";
import { contentFault } from "../../../services/hubs/formats.ts";
import { checkCeiling, type Remote, validatorOf, wholeSize } from "../../../services/hubs/remote.ts";
import { loginHint, type Reach, request, shown } from "../../../services/hubs/request.ts";
import { startMeter } from "./meter.ts";

/** Left to the end, flushing a large file would take as long again as fetching it. */
const FLUSH_EVERY_BYTES = 2 ** 28;

export interface Patience {
  /** How long a connection may bring nothing. */
  stallMs: number;
  /** The pause before each further try. A try that brings bytes starts the list afresh. */
  retryMs: number[];
  /** The most that one request asks for. Hugging Face's CDN sends no more than 50 GB in one answer. */
  rangeBytes?: number;
}

/** A host that asks for a longer pause ends the download, which a later call resumes. */
const LONGEST_RETRY_AFTER_MS = 600_000;
const PATIENCE: Patience = { stallMs: 30_000, retryMs: [200, 1000, 3000, 10_000, 30_000], rangeBytes: 20e9 };

export interface Transferred {
  size: number;
  sha256: string;
  /** How much an earlier try had fetched. */
  resumedAt: number;
}

/** The name tells which content it is part of, so the bytes of two versions of a file never mix. */
function partPath(target: string, { sha256: hash, url, validator, size }: Remote): string {
  return `${target}.${sha256(hash ?? `${url} ${validator} ${size}`).slice(0, 8)}.part`;
}

export async function bytesFetched(target: string, remote: Remote): Promise<number> {
  return (await ifPresent(stat(partPath(target, remote))))?.size ?? 0;
}

/** A partial file, with the hash of all that is in it. */
class Part {
  private writing: Promise<unknown> = Promise.resolve();
  private flushing: Promise<unknown> = Promise.resolve();
  private flushedAt = 0;
  /** How much of an earlier try is still in it. */
  resumedAt: number;

  constructor(
    private readonly file: FileHandle,
    public hash: Hash,
    public size: number,
  ) {
    this.resumedAt = size;
  }

  /** Returns while the chunk is still being written, so that the disk works during the next one's hashing. */
  async append(chunk: Uint8Array): Promise<void> {
    this.hash.update(chunk);
    await this.writing;
    this.writing = this.write(chunk, this.size);
    this.size += chunk.length;
    if (this.size - this.flushedAt > FLUSH_EVERY_BYTES) {
      this.flushedAt = this.size;
      this.flushing = this.flushing.then(() => this.file.datasync());
    }
    // Their failures are met at the next wait.
    for (const pending of [this.writing, this.flushing]) pending.catch(() => {});
  }

  async settle(): Promise<void> {
    await Promise.all([this.writing, this.flushing]);
    await this.file.datasync();
  }

  async empty(): Promise<void> {
    await this.writing;
    await this.file.truncate(0);
    [this.hash, this.size, this.flushedAt, this.resumedAt] = [createHash("sha256"), 0, 0, 0];
  }

  private async write(chunk: Uint8Array, at: number): Promise<void> {
    for (let done = 0; done < chunk.length; )
      done += (await this.file.write(chunk, done, chunk.length - done, at + done)).bytesWritten;
    release(chunk);
  }
}

/** Where the answer's bytes belong. An answer that is not this file must not wipe or join the part. */
function startOf(response: Response, remote: Remote, have: number): number {
  const start = response.status === 206 ? Number(/\d+/.exec(response.headers.get("content-range") ?? "")?.[0]) : 0;
  const size = wholeSize(response);
  if (response.headers.get("content-type")?.includes("text/html"))
    throw new Refusal("server_error", `${shown(remote.url)} now gives a web page. ${loginHint(remote)}`);
  const isOther =
    (remote.exact && size && size !== remote.size) || (!remote.sha256 && validatorOf(response) !== remote.validator);
  if (isOther) throw new Refusal("conflict", `${shown(remote.url)} changed during the download. Repeat the call.`);
  if (start !== 0 && start !== have)
    throw new Refusal("server_error", `${remote.url.host} sent another part than the one asked for.`);
  return start;
}

function rangeOf(
  { exact, size = 0 }: Remote,
  from: number,
  { rangeBytes = Infinity }: Patience,
): Record<string, string> {
  const last = exact && size - from > rangeBytes ? from + rangeBytes - 1 : "";
  return from || last ? { range: `bytes=${from}-${last}` } : {};
}

type Connect = (headers: Record<string, string>, reach: Reach) => Promise<Response>;

/**
 * A hub counts each request for its link as a download, so later connections go straight to where it led.
 * That is a signed address, and the hub is asked again once it has expired.
 */
function connectorTo(remote: Remote): Connect {
  let signed: URL | undefined;
  return async (headers, reach) => {
    const again = signed && (await request({ ...remote, url: signed }, headers, reach).catch(() => undefined));
    const { response, hops } = again ?? (await request(remote, headers, reach));
    if (!again) signed = hops.length > 1 ? hops.at(-1)?.url : undefined;
    return response;
  };
}

/** One connection, from where the part ends. */
async function fetchRest(
  remote: Remote,
  connect: Connect,
  part: Part,
  { settings, signal }: Context,
  patience: Patience,
): Promise<void> {
  const stop = new AbortController();
  const reach = { settings, signal: AbortSignal.any([signal, stop.signal]) };
  const response = await connect(rangeOf(remote, part.size, patience), reach);
  const stall = setTimeout(() => stop.abort(), patience.stallMs);
  const broken = (error: unknown): never => {
    signal.throwIfAborted();
    throw new Unreachable(stop.signal.aborted ? "it stalled" : messageOf(error).replace(/https?:\S+/, ""), "dropped");
  };
  try {
    if (startOf(response, remote, part.size) === 0) await part.empty();
    for (const reader = response.body?.getReader(); reader; stall.refresh()) {
      const { value } = await reader.read().catch(broken);
      if (!value) break;
      if (remote.exact && part.size + value.length > (remote.size ?? 0))
        throw new Refusal("server_error", `${remote.url.host} sent more than the file's size.`);
      checkCeiling(part.size + value.length, settings);
      await part.append(value);
    }
  } finally {
    clearTimeout(stall);
    stop.abort();
  }
  if (remote.exact && part.size !== remote.size) throw new Unreachable("it ended early", "dropped");
}

async function fill(remote: Remote, part: Part, context: Context, patience: Patience): Promise<void> {
  const connect = connectorTo(remote);
  for (let failures = 0, furthest = part.size; !remote.exact || part.size !== remote.size; ) {
    try {
      return await fetchRest(remote, connect, part, context, patience);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      if (part.size > furthest) [failures, furthest] = [0, part.size];
      const pause = patience.retryMs[failures++];
      const asked = error.retryAfterMs ?? 0;
      if (pause === undefined || asked > LONGEST_RETRY_AFTER_MS) {
        throw new Refusal(
          "unreachable",
          `The download from ${remote.url.host} broke off at ${formatBytes(part.size)} (${error.message}). Repeat the call to resume it.`,
        );
      }
      await sleep(Math.max(pause, asked), context.signal);
    }
  }
}

async function fetchPart(remote: Remote, path: string, name: string, context: Context, patience: Patience) {
  await using file = await open(path, (await ifPresent(stat(path))) ? "r+" : "wx+");
  context.progress({ message: `${name}: starting` });
  const { hash, size } = await hashSoFar(file, context.signal);
  const part = new Part(file, hash, size);
  // Without its exact size, a part cannot be told from the whole.
  if (!remote.exact) await part.empty();
  const stopMeter = startMeter(name, () => part.size, remote.size, context.progress);
  try {
    await fill(remote, part, context, patience);
  } finally {
    stopMeter();
    await part.settle();
  }
  return { size: part.size, sha256: part.hash.digest("hex"), resumedAt: part.resumedAt };
}

/** The caller holds the lock on `target`. What breaks off is kept to be resumed; what is wrong is deleted. */
export async function transfer(
  remote: Remote,
  target: string,
  context: Context,
  patience = PATIENCE,
): Promise<Transferred> {
  const [folder, name, path] = [dirname(target), basename(target), partPath(target, remote)];
  await mkdir(folder, { recursive: true });
  for (const other of await readdir(folder))
    if (other.replace(/\.[0-9a-f]{8}\.part$/, "/") === `${name}/` && other !== basename(path))
      await remove(join(folder, other));

  const done = await fetchPart(remote, path, name, context, patience);
  const fault =
    remote.sha256 && remote.sha256 !== done.sha256
      ? `its SHA-256 is ${done.sha256}, and should be ${remote.sha256}`
      : await contentFault(path, remote.format);
  if (fault) {
    await remove(path);
    throw new Refusal("invalid_file", `The download of ${shown(remote.url)} was deleted, because ${fault}.`);
  }
  if (await ifPresent(stat(target)))
    throw new Refusal("already_exists", `${target} appeared meanwhile and is kept. The download is ${path}.`);
  await move(path, target);
  return done;
}
