// Fetching a Registry release and unpacking it in the state folder, where it can be read without being run.
import { existsSync } from "node:fs";
import { mkdir, readdir, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type UnzipFileInfo, unzipSync } from "fflate";
import { messageOf, Refusal } from "../../../base/errors.ts";
import { ifPresent, move, remove } from "../../../base/files.ts";
import { sha256 } from "../../../base/hash.ts";
import { formatBytes, quote } from "../../../base/text.ts";
import { nameFault } from "../../../base/windows-files.ts";
import type { Context } from "../../../services/context.ts";
import { Registry, type Release } from "../../../services/hubs/registry.ts";
import { TRACKING } from "../node-packs.ts";

export const ARCHIVE_LIMITS = { bytes: 500_000_000, unpackedBytes: 1_000_000_000, files: 50_000 };
const KEPT_MS = 86_400_000;

/** Whether a path with forward slashes stays inside its folder on every system. Windows drops final dots and spaces. */
export function staysInside(path: string): boolean {
  return path.split("/").every((part) => !/^[. ]*$|[:\\\0]/.test(part));
}

/** The folder that holds the release's files and their list. */
export async function fetchRelease(id: string, release: Release, context: Context): Promise<string> {
  const { settings, signal, state } = context;
  const registry = new Registry(settings, signal);
  const what = `${id} ${release.version}`;
  const url = release.downloadUrl || (await registry.installInfo(id, release.version))?.downloadUrl;
  const address = URL.parse(url ?? "");
  if (!address || (address.protocol !== "https:" && address.origin !== new URL(settings.COMFYUI_REGISTRY_URL).origin)) {
    throw new Refusal("server_error", `The Registry gives no https address for ${what}.`);
  }
  await forgetOld(state.path("releases"));
  const folder = state.path("releases", sha256(`${what} ${address}`).slice(0, 16));
  if (existsSync(folder)) return folder;

  context.progress({ message: `Fetching ${what}` });
  const files = unpack(await registry.fetchArchive(address, what, ARCHIVE_LIMITS.bytes), what);
  const draft = `${folder}.${crypto.randomUUID()}`;
  try {
    for (const [path, data] of [...files, [TRACKING, [...files.keys()].join("\n")] as const]) {
      await mkdir(dirname(join(draft, path)), { recursive: true });
      await writeFile(join(draft, path), data);
    }
    await move(draft, folder).catch((error: unknown) => {
      // Another process may have fetched it meanwhile.
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await remove(draft);
  }
  return folder;
}

async function forgetOld(cache: string): Promise<void> {
  for (const name of (await ifPresent(readdir(cache))) ?? []) {
    const made = (await ifPresent(stat(join(cache, name))))?.mtimeMs ?? Infinity;
    if (Date.now() - made > KEPT_MS) await remove(join(cache, name));
  }
}

/** Files by path. A link in the archive becomes a plain file, so nothing can be written through it. */
export function unpack(zip: Uint8Array, what: string): Map<string, Uint8Array> {
  const pathOf = (name: string): string => name.replaceAll("\\", "/").replace(/^(\.\/)+/, "");
  const isFile = (path: string): boolean => !/(^|\/)$|^\.git(\/|$)/i.test(path) && path !== TRACKING;
  let [count, bytes] = [0, 0];
  const check = ({ name, size, originalSize }: UnzipFileInfo): boolean => {
    if (!isFile(pathOf(name))) return false;
    if (!staysInside(pathOf(name)) || /[\r\n]/.test(name)) throw new Error(`${quote(name)} would leave its folder`);
    const fault = nameFault(pathOf(name));
    if (fault) throw new Error(`it holds ${quote(name)}, and ${fault}`);
    bytes += Math.max(size, originalSize);
    if (++count > ARCHIVE_LIMITS.files) throw new Error(`it has over ${ARCHIVE_LIMITS.files} files`);
    if (bytes > ARCHIVE_LIMITS.unpackedBytes)
      throw new Error(`it holds over ${formatBytes(ARCHIVE_LIMITS.unpackedBytes)}`);
    return false;
  };
  try {
    // The whole list is checked before anything is inflated.
    unzipSync(zip, { filter: check });
    if (!count) throw new Error("it is empty");
    const files = unzipSync(zip, { filter: ({ name }) => isFile(pathOf(name)) });
    return new Map(Object.entries(files).map(([name, data]) => [pathOf(name), data]));
  } catch (error) {
    throw new Refusal("invalid_file", `The archive of ${what} is refused: ${messageOf(error)}.`);
  }
}
