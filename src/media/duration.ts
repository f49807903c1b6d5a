/** In seconds; undefined where the file does not say. */
export async function audioSeconds(bytes: Uint8Array): Promise<number | undefined> {
  const { parseBuffer } = await import("music-metadata");
  const metadata = await parseBuffer(bytes, undefined, { duration: true, skipCovers: true }).catch(() => undefined);
  return metadata?.format.duration;
}
