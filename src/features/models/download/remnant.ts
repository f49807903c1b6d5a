// Telling what a broken download left from another model of the same name, which must never be replaced.
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { contentFault } from "../../../services/hubs/formats.ts";
import { firstBytes, type Remote } from "../../../services/hubs/remote.ts";
import type { Reach } from "../../../services/hubs/request.ts";

const COMPARED_BYTES = 1_000_000;

/** It is the beginning of this very file, or something small that is no model, such as an error page. */
export async function isRemnant(path: string, remote: Remote, reach: Reach): Promise<boolean> {
  const { size } = await stat(path);
  if (!remote.exact || size >= (remote.size ?? 0)) return false;
  if (size < COMPARED_BYTES && (await contentFault(path, remote.format))) return true;
  const head = await buffer(createReadStream(path, { end: COMPARED_BYTES - 1 }));
  return head.equals(await firstBytes(remote, head.length, reach));
}
