// Python warns of NaN values only once in a server's life. After that, the black picture is the only sign of them.

import { pngChunks } from "../../media/chunks.ts";
import { isStreamable, readRows } from "../../media/pixels.ts";
import { bufferSource } from "../../media/source.ts";
import type { Job } from "../../services/comfy/job.ts";
import type { Services } from "../../services/context.ts";
import type { Finding } from "../../services/store/run.ts";
import { linkedNodes } from "../../workflow/validate/graph.ts";

async function isBlack(png: Uint8Array): Promise<boolean> {
  if (!isStreamable(png)) return false;
  const source = bufferSource(png);
  const [width = 0, height = 0] = [16, 20].map((at) => source.read(at, 4).readUInt32BE());
  const packed = pngChunks(source).reduce((sum, { type, start, end }) => sum + (type === "IDAT" ? end - start : 0), 0);
  // One colour packs far better than this, so no real picture is decoded.
  if (packed > 100 + (width * height) / 10) return false;
  let isLit = false;
  await readRows(png, { x: 0, y: 0, width, height }, (rgba) => {
    isLit ||= rgba.some((level, at) => level > 0 && at % 4 < 3);
  });
  return !isLit;
}

/** Only pictures straight from a VAE count, as that gives pure black for nothing else. */
export async function blackPictures({ files, prompt = {} }: Job, { comfy }: Services): Promise<Finding[]> {
  const isDecoded = (id: string): boolean =>
    Boolean(prompt[id] && linkedNodes(prompt[id]).some((source) => prompt[source]?.class_type.startsWith("VAEDecode")));
  const first = files.find(({ node, filename }) => filename.endsWith(".png") && isDecoded(node));
  const png = first && (await (await comfy.files.view(first))?.bytes());
  return png && (await isBlack(png)) ? [{ code: "nan", nodes: [first.node], count: 1 }] : [];
}
