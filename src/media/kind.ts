export type MediaKind = "image" | "video" | "audio";

const EXTENSIONS: Record<MediaKind, string[]> = {
  image: ["png", "apng", "jpg", "jpeg", "jfif", "webp", "gif", "bmp", "tif", "tiff", "avif", "heic", "exr", "svg"],
  video: ["mp4", "m4v", "mov", "webm", "mkv", "avi", "mpg", "mpeg", "ogv", "wmv"],
  audio: ["wav", "flac", "mp3", "opus", "ogg", "oga", "m4a", "aac", "aif", "aiff"],
};
const KINDS = Object.keys(EXTENSIONS) as MediaKind[];

export function kindOfName(filename: string): MediaKind | "other" {
  const extension = /\.(\w+)$/.exec(filename)?.[1]?.toLowerCase() ?? "";
  return KINDS.find((kind) => EXTENSIONS[kind].includes(extension)) ?? "other";
}

export interface MediaType {
  kind: MediaKind;
  extension: string;
  mimeType: string;
}

/** How much of a file's start `sniffMedia` wants, to see past an audio file's tags. */
export const SNIFF_BYTES = 4_000_000;

/** What the content is, whatever the file is called; undefined for anything but a known image, video or audio format. */
export async function sniffMedia(bytes: Uint8Array): Promise<MediaType | undefined> {
  // Some signatures are as short as "BM", so a note could pass for a picture. Text holds no zero byte.
  if (!bytes.includes(0)) return undefined;
  const { fileTypeFromBuffer } = await import("file-type");
  const found = await fileTypeFromBuffer(bytes).catch(() => undefined);
  if (!found) return undefined;
  const kind = kindOfName(`.${found.ext}`);
  return kind === "other" ? undefined : { kind, extension: found.ext, mimeType: found.mime };
}
