// What each model file on a server is. Only headers and sidecars are read, and each only once.
import type { Comfy } from "../../services/comfy/index.ts";
import type { Context } from "../../services/context.ts";
import type { ModelFacts } from "./facts.ts";
import { diskReader } from "./read/disk.ts";
import { KeptReadings } from "./read/kept.ts";
import { type Reader, unlessAnswered } from "./read/reader.ts";
import { remoteReader } from "./read/remote.ts";

/** After this the way to a folder is looked for again: the bridge may have been installed, or a folder added. */
const READER_LIFE_MS = 60_000;
/** Under what clients wait for a reply. What has been read by then is kept for the next call. */
const USUAL_PATIENCE_MS = 15_000;

/** So that a slow disk does not hold one call far past its patience. */
const NEW_AT_ONCE = 250;

type Reach = Pick<Context, "comfy" | "state" | "signal">;

interface Folder {
  kept: KeptReadings;
  lookedAt: Map<string, number>;
  reader?: Promise<Reader>;
  readerAt: number;
}

const servers = new WeakMap<Comfy, Map<string, Folder>>();

async function findReader(folder: string, comfy: Comfy): Promise<Reader> {
  // Only a server on this machine may tell us where on this machine to read.
  const paths = comfy.server.isLoopback ? await comfy.folderPaths().catch(unlessAnswered) : undefined;
  return diskReader(folder, paths?.[folder] ?? [], comfy) ?? (await remoteReader(folder, comfy));
}

function folderOf(name: string, { comfy, state }: Reach): Folder {
  const folders = servers.get(comfy) ?? new Map<string, Folder>();
  const folder: Folder = folders.get(name) ?? {
    kept: new KeptReadings(state.database, comfy.server.key, name),
    lookedAt: new Map(),
    readerAt: -Infinity,
  };
  servers.set(comfy, folders.set(name, folder));
  if (folder.readerAt < performance.now() - READER_LIFE_MS) {
    folder.readerAt = performance.now();
    folder.reader = findReader(name, comfy);
    folder.reader.catch(() => {
      folder.readerAt = -Infinity;
    });
  }
  return folder;
}

export interface Described {
  /** One for each name, in their order. */
  models: ModelFacts[];
  /** How many were not reached in time. Another call goes on with them. */
  unread: number;
}

/** `names` are as the server spells them. A file that cannot be reached has its name and nothing else. */
export async function describeModels(
  folder: string,
  names: string[],
  reach: Reach,
  patienceMs = USUAL_PATIENCE_MS,
): Promise<Described> {
  if (names.length === 0) return { models: [], unread: 0 };
  const start = performance.now();
  const { kept, lookedAt, reader: finding } = folderOf(folder, reach);
  const reader = await (finding as Promise<Reader>);
  kept.load(names);
  const due = names.filter((name) => (lookedAt.get(name) ?? -Infinity) <= start - reader.trustMs);
  const { fresh = [], seen = [] } = Object.groupBy(due, (name) => (kept.get(name) ? "seen" : "fresh"));
  const batches = [
    { waiting: fresh, size: Math.min(reader.batch, NEW_AT_ONCE) },
    { waiting: seen, size: reader.batch },
  ];
  for (const { waiting, size } of batches) {
    while (waiting.length && performance.now() - start < patienceMs) {
      reach.signal.throwIfAborted();
      const batch = waiting.splice(0, size);
      kept.save(batch, await reader.read(batch, (name) => kept.get(name)));
      if (reader.trustMs) for (const name of batch) lookedAt.set(name, start);
      // Reading the disk blocks, so other calls get a turn in between.
      if (waiting.length) await new Promise(setImmediate);
    }
  }
  return { models: names.map((name) => ({ folder, name, ...kept.get(name)?.identity })), unread: fresh.length };
}

export async function describeModel(folder: string, name: string, reach: Reach): Promise<ModelFacts> {
  return (await describeModels(folder, [name], reach)).models[0] as ModelFacts;
}

/** Every file that the server lists in a folder. */
export async function describeFolder(folder: string, reach: Reach, patienceMs?: number): Promise<Described> {
  return describeModels(folder, (await reach.comfy.files.models(folder)) ?? [], reach, patienceMs);
}
