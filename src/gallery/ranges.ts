import type { Media } from "../features/gallery/media.ts";

/** A player asks again for the rest, so no reply holds more than this in memory. */
const LARGEST_RANGE = 4_000_000;

/** All of a file, or the one range of it that a player asks for in order to seek. */
export async function rangeResponse(
  { content, mimeType }: Media,
  range: string | undefined,
  more: Record<string, string>,
): Promise<Response> {
  const { size } = content;
  const headers = { ...more, "Content-Type": mimeType, "Accept-Ranges": "bytes" };
  const [, from, to] = /^bytes=(\d*)-(\d*)$/.exec(range ?? "") ?? [];
  if (!from && !to) return new Response(content, { headers });
  const start = from ? Number(from) : Math.max(0, size - Number(to));
  const end = Math.min(from && to ? Number(to) + 1 : size, size, start + LARGEST_RANGE);
  if (start >= end) return new Response(null, { status: 416, headers: { "Content-Range": `bytes */${size}` } });
  return new Response(await content.slice(start, end).bytes(), {
    status: 206,
    headers: { ...headers, "Content-Range": `bytes ${start}-${end - 1}/${size}` },
  });
}
