// Reading results straight from ComfyUI's output folder where that is on this machine. ComfyUI serves a file from
// the process that is starting the next job, and so delays it.
import { closeSync, createReadStream, fstatSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { hashIfReadable } from "../../base/hash.ts";
import { outputFolderIn } from "../../services/comfy/folder.ts";
import type { Comfy } from "../../services/comfy/index.ts";
import type { Output, Run } from "../../services/store/run.ts";
import { isInside } from "../../services/workspace.ts";
import type { Content } from "./folders.ts";

const READ_WHOLE_UP_TO = 4_000_000;
/** The clock that stamps files runs this far behind at most. */
const STAMP_LAG_MS = 20;

interface Nearby {
  /** The socket's `openedAt`. A server that has restarted may write elsewhere. */
  life: number;
  /** Unset until it is shown to be the server's. */
  folder?: string;
}

const known = new WeakMap<Comfy, Nearby>();

function nearbyOf(comfy: Comfy): Nearby | undefined {
  const nearby = known.get(comfy);
  return comfy.socket.isOpen && nearby?.life === comfy.socket.openedAt ? nearby : undefined;
}

function pathIn(folder: string | undefined, { type, subfolder, filename }: Output): string | undefined {
  const path = folder && type === "output" && join(folder, subfolder, filename);
  return path && isInside(folder, path) ? path : undefined;
}

/** Undefined unless a file was written there since the run began. */
function openIfNew(path: string, { createdAt }: Run): { fd: number; size: number } | undefined {
  try {
    const fd = openSync(path, "r");
    const stats = fstatSync(fd);
    if (stats.isFile() && stats.mtimeMs >= createdAt - STAMP_LAG_MS) return { fd, size: stats.size };
    closeSync(fd);
  } catch {
    // The server is asked for it instead.
  }
  return undefined;
}

/**
 * A tunnel or a container can name a folder that also exists here. So the folder counts only once it has held the
 * very bytes that the server sent for a new result.
 */
export async function lookNearby(run: Run, downloaded: Output, comfy: Comfy): Promise<void> {
  if (!comfy.server.isLoopback || !comfy.socket.isOpen || downloaded.type !== "output" || nearbyOf(comfy)) return;
  const nearby: Nearby = { life: comfy.socket.openedAt };
  known.set(comfy, nearby);
  const folder = outputFolderIn((await comfy.folderPaths().catch(() => undefined)) ?? {});
  const path = pathIn(folder, downloaded);
  const opened = path && openIfNew(path, run);
  if (!opened) return;
  closeSync(opened.fd);
  if ((await hashIfReadable(path)) === downloaded.sha256) nearby.folder = folder;
}

export const isNearby = (comfy: Comfy): boolean => Boolean(nearbyOf(comfy)?.folder);

/** For a file that the run has only just made. Undefined if it has to be downloaded. */
export function readNearby(run: Run, file: Output, comfy: Comfy): Content | undefined {
  const path = pathIn(nearbyOf(comfy)?.folder, file);
  const opened = path && openIfNew(path, run);
  if (!opened) return undefined;
  if (opened.size > READ_WHOLE_UP_TO) return createReadStream(path, { fd: opened.fd });
  try {
    return readFileSync(opened.fd);
  } finally {
    closeSync(opened.fd);
  }
}
