// The gallery's page, and the media that it shows. Neither is listed: only the page has a use for them.
import { MEDIA_URI, PART_BYTES } from "../../features/gallery/facts.ts";
import { PAGE_TYPE, PAGE_URI } from "../page/access.ts";
import type { ResourceKind } from "./resource.ts";

export default {
  list: async () => [],
  async read(uri, context) {
    if (uri === PAGE_URI) {
      const text = await (await import("../../bundled/gallery.ts")).galleryPage();
      return { uri, text, mimeType: PAGE_TYPE, _meta: { ui: { prefersBorder: true } } };
    }
    if (!uri.startsWith(MEDIA_URI)) return undefined;
    const { pathname, searchParams } = new URL(uri);
    const { openMedia } = await import("../../features/gallery/media.ts");
    const { content, mimeType } = await openMedia(pathname.slice(1), Number(searchParams.get("side")), context);
    const start = Math.max(0, Number(searchParams.get("part")) || 0) * PART_BYTES;
    return { uri, mimeType, blob: (await content.slice(start, start + PART_BYTES).bytes()).toBase64() };
  },
} satisfies ResourceKind;
