// Cropping, composing and lettering, which the runtimes' codecs cannot do, by way of SVG.
import { initWasm, Resvg } from "@resvg/resvg-wasm";
import { readAsset } from "../base/runtime/assets.ts";
import { type Bitmap, openBitmap, type Size } from "../base/runtime/image.ts";
import { release } from "../base/runtime/memory.ts";
import { type Picture, type Rect, shrunk } from "./picture.ts";
import { readRows, streamablePng, toPng } from "./pixels.ts";
import { reduced } from "./reduce.ts";

const CHECKERBOARD = `<pattern id="checks" width="16" height="16" patternUnits="userSpaceOnUse">
<rect width="16" height="16" fill="#bbb"/><path d="M0 0h8v16h8v-8h-16z" fill="#888"/></pattern>`;

let ready: Promise<void> | undefined;

function attributes({ x, y, width, height }: Rect): string {
  return `x="${x}" y="${y}" width="${width}" height="${height}"`;
}

/** Control characters are not allowed in XML, even escaped. */
function escapeText(text: string): string {
  return text
    .toWellFormed()
    .replace(/[\p{Cc}\ufffe\uffff]/gu, " ")
    .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export class Drawing {
  private readonly elements: string[] = [];
  private readonly images: Uint8Array[] = [];
  private readonly pastedRows: { x: number; y: number; rgba: Uint8Array }[] = [];
  private lettered = false;

  fill(area: Rect, colour: string): void {
    this.elements.push(`<rect ${attributes(area)} fill="${colour}"/>`);
  }

  /** One line, starting at the left end of its baseline. */
  text(text: string, x: number, y: number, fontSize: number): void {
    this.lettered = true;
    this.elements.push(`<text x="${x}" y="${y}" font-size="${fontSize}" fill="#fff">${escapeText(text)}</text>`);
  }

  /** Draws `part` of the picture, by default all of it, into `area`. */
  async picture(picture: Picture, area: Rect, part?: Rect): Promise<void> {
    const { x, y, width, height } = part ?? { ...picture, x: 0, y: 0 };
    // The runtime scales faster and better than resvg, and leaves it fewer pixels to hold.
    const scale = Math.max(area.width / width, area.height / height);
    const { bitmap, frame } = await reduced(picture, scale, part);
    const png = await bitmap.png(shrunk(bitmap, scale * Math.max(frame.width, frame.height)));
    if (picture.alpha) this.fill(area, "url(#checks)");
    this.elements.push(
      `<svg ${attributes(area)} viewBox="${x} ${y} ${width} ${height}" preserveAspectRatio="none">
<image ${attributes(frame)} preserveAspectRatio="none" href="http://image/${this.images.push(png) - 1}"/></svg>`,
    );
  }

  /** For a whole picture that nothing is drawn over. An opaque one is copied in, which is many times quicker. */
  async paste(picture: Picture, area: Rect): Promise<void> {
    if (picture.alpha) return this.picture(picture, area);
    const png = await streamablePng(await reduced(picture, area.width / picture.width), area);
    await readRows(png, { ...area, x: 0, y: 0 }, (rgba, y) => {
      this.pastedRows.push({ x: area.x, y: area.y + y, rgba: rgba.slice() });
    });
  }

  /** Without a `background`, the drawing must cover all of its area. */
  async render({ width, height }: Size, background?: string): Promise<Bitmap> {
    ready ??= readAsset("resvg").then(initWasm);
    await ready;
    const svg = new Resvg(
      `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${CHECKERBOARD}${this.elements.join("")}</svg>`,
      { font: { fontBuffers: this.lettered ? [await readAsset("font")] : [] }, imageRendering: 1, background },
    );
    try {
      // resvg fetches nothing: it leaves each `http:` image for its caller to supply.
      for (const [index, png] of this.images.entries()) {
        svg.resolveImage(`http://image/${index}`, png);
        release(png);
      }
      const image = svg.render();
      const { pixels } = image;
      for (const { x, y, rgba } of this.pastedRows) pixels.set(rgba, (y * width + x) * 4);
      // Packing it would only be undone by the next step.
      const png = toPng(pixels, image, 0);
      image.free();
      return await openBitmap(png);
    } finally {
      svg.free();
    }
  }
}
