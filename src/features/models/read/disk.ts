// Model files on this machine. Calls are synchronous: each takes less time than handing it to another thread.
import { closeSync, existsSync, openSync, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { decodeText } from "../../../base/decode.ts";
import { codeOf, unlessRefused } from "../../../base/errors.ts";
import { LIMITS } from "../../../base/limits.ts";
import { fileSource } from "../../../media/source.ts";
import { readGguf } from "../../../media/weights/gguf.ts";
import type { Header } from "../../../media/weights/header.ts";
import { readSafetensors } from "../../../media/weights/safetensors.ts";
import type { Comfy } from "../../../services/comfy/index.ts";
import { SIDECARS, sidecarName } from "../identify/claims.ts";
import { type Identity, identify } from "../identify/index.ts";
import { isGguf, isSafetensors, type Reader, type Reading } from "./reader.ts";

/** For more files than this, listing their folder is quicker than asking for each sidecar that they might have. */
const FEW = 20;

type Listings = (parent: string) => Set<string> | undefined;

/** A file that is forbidden, locked or gone is merely unknown. */
function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error)) return undefined;
    throw error;
  }
}

function fileAt(path: string): Stats | undefined {
  const stats = ifReadable(() => statSync(path, { throwIfNoEntry: false }));
  return stats?.isFile() ? stats : undefined;
}

function headerAt(path: string, size: number, sample: boolean): Header | undefined {
  if (!isSafetensors(path) && !isGguf(path)) return undefined;
  const fd = openSync(path, "r");
  try {
    const source = fileSource({ fd }, size);
    return isGguf(path) ? readGguf(source) : readSafetensors(source, { sample });
  } finally {
    closeSync(fd);
  }
}

function readAt(path: string, file: Stats, folder: string, listingOf: Listings, known?: Reading): Reading {
  let stamp = `${file.size} ${file.mtimeMs}`;
  const found: [suffix: string, path: string][] = [];
  const [listing, name] = [listingOf(dirname(path)), basename(path)];
  for (const [suffix] of SIDECARS) {
    if (listing && !listing.has(sidecarName(name, suffix))) continue;
    const beside = sidecarName(path, suffix);
    const sidecar = fileAt(beside);
    if (!sidecar || sidecar.size > LIMITS.sidecarBytes) continue;
    stamp += ` ${suffix} ${sidecar.size} ${sidecar.mtimeMs}`;
    found.push([suffix, beside]);
  }
  if (stamp === known?.stamp) return known;
  const texts = found.map(([suffix, beside]) => [
    suffix,
    unlessRefused(() => decodeText(readFileSync(beside), beside)),
  ]);
  const from = (sample: boolean): Identity =>
    identify({
      bytes: file.size,
      header: () => headerAt(path, file.size, sample),
      sidecars: Object.fromEntries(texts),
    });
  // A sample of a LoRA's layers nearly always settles its family.
  const sampled = folder === "loras" ? from(true) : undefined;
  return { stamp, identity: sampled?.family && !sampled.isFamilyClaimed ? sampled : from(false) };
}

/** Lists each folder once. */
function listings(): Listings {
  const read = new Map<string, Set<string>>();
  return (parent) => {
    if (!read.has(parent)) read.set(parent, new Set(ifReadable(() => readdirSync(parent))));
    return read.get(parent);
  };
}

/** `paths` are those that the server reads as this folder. Undefined if none of its folders is on this machine. */
export function diskReader(folder: string, paths: string[], { server: { install } }: Comfy): Reader | undefined {
  // In a container, or on another machine that shares its disk, the server's own paths mean nothing here.
  const configured = [install.modelsDir, install.root && join(install.root, "models")];
  const roots = [...paths, ...configured.flatMap((models) => (models ? join(models, folder) : []))].filter(
    (path) => isAbsolute(path) && existsSync(path),
  );
  if (roots.length === 0) return undefined;
  return {
    batch: 5000,
    trustMs: 0,
    async read(names, known) {
      const listingOf = names.length > FEW ? listings() : () => undefined;
      return names.map((name) => {
        if (/(^|[\\/])\.\.[\\/]/.test(name)) return undefined;
        for (const root of roots) {
          const path = `${root}/${name.replaceAll("\\", "/")}`;
          const file = fileAt(path);
          if (file) return ifReadable(() => readAt(path, file, folder, listingOf, known(name)));
        }
        return undefined;
      });
    },
  };
}
