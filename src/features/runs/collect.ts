// Bringing a finished run's files to this machine, unchanged.

import { createReadStream, existsSync, ReadStream, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { messageOf } from "../../base/errors.ts";
import { hashIfReadable } from "../../base/hash.ts";
import { isSmall } from "../../base/net/body.ts";
import { Unreachable } from "../../base/net/errors.ts";
import { fileKey, type Job } from "../../services/comfy/job.ts";
import type { Context, Services } from "../../services/context.ts";
import { onServerOf } from "../../services/servers.ts";
import { Ledger } from "../../services/store/ledger.ts";
import type { Output, Run } from "../../services/store/run.ts";
import { contentOf } from "./fileless.ts";
import { COPY_ONLY, type Content, pathsFor, WrongContent, writeCopy } from "./folders.ts";
import { lookNearby, readNearby } from "./nearby.ts";
import { Origins, recipeOf } from "./origin.ts";

type Whereabouts = Pick<Output, "path" | "bytes" | "sha256" | "problem">;

export interface CollectOptions {
  /** The job has only just ended, so only a cached result's name can be another job's by now. */
  isFresh?: boolean;
  /** Only find the copies that are already here. */
  isLookOnly?: boolean;
  origins?: Origins;
}

/** Saved results first, then previews. */
export function outputsOf({ files, prompt, cachedNodes }: Job): Output[] {
  const recipes = new Map(Array.from(new Set(files.map(({ node }) => node)), (node) => [node, recipeOf(prompt, node)]));
  return [...new Map(files.map((file) => [fileKey(file), file])).values()]
    .map((file) => ({ ...file, recipe: recipes.get(file.node), isCached: cachedNodes.includes(file.node) }))
    .sort((a, b) => Number(b.type === "output") - Number(a.type === "output"));
}

/** The run's files as they are now. Those with no copy here are fetched. Throws if the server is away. */
export async function collect(run: Run, services: Services, options: CollectOptions = {}): Promise<Output[]> {
  const files = await fetchFiles(run, services, options);
  for (const [position, file] of files.entries()) {
    const isNews = run.folder && !options.isLookOnly && file !== run.files[position];
    if (isNews) new Ledger(services).putFile(run.id, position, file);
  }
  return files;
}

/** `collect` that leaves the recording to its caller. A copy that was never recorded is found again by its path. */
export async function fetchFiles(run: Run, services: Services, options: CollectOptions): Promise<Output[]> {
  const shared = { origins: new Origins(services), ...options };
  const files: Output[] = [];
  for (const [position, known] of run.files.entries()) {
    if (known.path && existsSync(known.path)) {
      files.push(known);
      continue;
    }
    const paths = pathsFor(run, position, services);
    const found = paths.length > 0 ? await locate(run, known, paths, services, shared) : {};
    files.push({ ...known, path: undefined, problem: undefined, ...found });
  }
  return files;
}

async function locate(
  run: Run,
  file: Output,
  paths: string[],
  services: Services,
  { isFresh, isLookOnly, origins }: CollectOptions & { origins: Origins },
): Promise<Whereabouts> {
  const existing = paths.find(existsSync);
  if (existing) {
    // Another process has just saved it, or was killed before it could say so. An older copy may have been edited.
    const sha256 = file.sha256 ?? (run.caller && (await hashIfReadable(existing)));
    return { path: existing, bytes: statSync(existing).size, sha256 };
  }
  if (file.problem && file.problem.code !== "unsaved") return { problem: file.problem };
  const content = file.type === COPY_ONLY && !isLookOnly ? contentOf(run, file, services) : undefined;
  if (content && run.folder) return saveAtFirst(paths, async () => content);
  if (file.type === COPY_ONLY || run.server !== services.comfy.server.key) return { problem: { code: "gone" } };

  const isSaving = run.folder && !isLookOnly;
  const isSurelyOwn = isFresh && !file.isCached;
  const original = isSurelyOwn ? {} : await origins.original(run, file);
  // A known hash settles it once the file is downloaded.
  const isSettled = isSurelyOwn || original.path || (isSaving && original.sha256);
  if (!isSettled && (await origins.isReplaced(run, file))) return { problem: { code: "replaced" } };
  if (!isSaving) return { path: original.path };
  const read = async (): Promise<Content | undefined> =>
    original.path
      ? createReadStream(original.path)
      : (isSurelyOwn && readNearby(run, file, services.comfy)) || download(file, services);
  const saved = await saveAtFirst(paths, read, original.sha256);
  if (isSurelyOwn && saved.sha256) void lookNearby(run, { ...file, ...saved }, services.comfy);
  return saved;
}

async function download(file: Output, { comfy }: Services): Promise<Content | undefined> {
  const response = await comfy.files.view(file);
  return response && (isSmall(response) || !response.body ? response.bytes() : response.body);
}

/** Writes a file at the first of these paths that takes it. */
export async function saveAtFirst(
  paths: string[],
  read: () => Promise<Content | undefined>,
  sha256?: string,
): Promise<Whereabouts> {
  let firstError: unknown;
  for (const path of paths) {
    let content: Content | undefined;
    try {
      content = await read();
      return content ? await writeCopy(path, content, sha256) : { problem: { code: "gone" } };
    } catch (error) {
      if (content instanceof ReadStream) content.destroy();
      if (error instanceof Unreachable) throw error;
      if (error instanceof WrongContent) return { problem: { code: "replaced" } };
      firstError ??= error;
    }
  }
  return { problem: { code: "unsaved", detail: messageOf(firstError) } };
}

/** The server's own file, unless it is known to be gone: its name may be another job's by now. */
export async function originalOf(output: Output, context: Context): Promise<Response | undefined> {
  const { comfy, signal } = onServerOf(output.server, context);
  const isGone = output.type === COPY_ONLY || (output.problem && output.problem.code !== "unsaved");
  return isGone ? undefined : comfy.files.view(output, signal);
}

export async function bytesOf(output: Output, context: Context): Promise<Uint8Array | undefined> {
  return output.path ? readFile(output.path) : (await originalOf(output, context))?.bytes();
}

/** Results, as opposed to previews, that should be on this machine and are not. */
export function unsavedFiles({ files }: Run): Output[] {
  return files.filter(({ type, problem }) => problem && (type === "output" || type === COPY_ONLY));
}
