// Reading a file through the chat client, as resources in parts.
import pLimit from "p-limit";
import { MEDIA_URI, type MediaFile, PART_BYTES } from "../../../features/gallery/facts.ts";
import { request } from "./rpc.ts";

/** It is held in memory several times over. */
const LARGEST_BYTES = 64_000_000;
const WHOLE_PART = (PART_BYTES / 3) * 4;

interface Content {
  /** In base64. */
  blob: string;
  mimeType: string;
}

/** A grid asks for a hundred pictures at once, and may be scrolled on before most have had their turn. */
const inTurn = pLimit(4);

export async function readMedia({ key, bytes = 0, path }: MediaFile, side = 0, signal?: AbortSignal): Promise<Content> {
  async function readPart(part: number): Promise<Content> {
    signal?.throwIfAborted();
    const uri = `${MEDIA_URI}${key}?side=${side}&part=${part}`;
    return (await request<{ contents: [Content] }>("resources/read", { uri })).contents[0];
  }

  const parts: Content[] = [];
  // The copy may have been edited since its size was noted, so only a short part ends it.
  while (parts.every(({ blob }) => blob.length === WHOLE_PART && !blob.endsWith("="))) {
    const expected = Math.max(side ? 0 : Math.ceil(bytes / PART_BYTES), parts.length + 1);
    if (expected * PART_BYTES > LARGEST_BYTES) {
      const place = path ? `, or at ${path}` : "";
      throw new Error(`This file is too large for the chat. Open it with comfy-easel gallery${place}.`);
    }
    const due = Array.from({ length: expected - parts.length }, (_, index) => parts.length + index);
    parts.push(...(await inTurn.map(due, readPart)));
  }
  return { blob: parts.map(({ blob }) => blob).join(""), mimeType: parts[0]?.mimeType ?? "" };
}
