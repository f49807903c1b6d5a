// Decoding, scaling and encoding with the runtime's own codecs: PNG, JPEG, GIF and still WebP in, PNG or JPEG out.

export interface Size {
  width: number;
  height: number;
}

/** Its size is as shown, after any EXIF rotation. */
export interface Bitmap extends Size {
  /** `packed` costs time, and is for a picture so large that its memory matters more. */
  png(size: Size, packed?: boolean): Promise<Uint8Array>;
  /** Drops alpha. `quality` runs from 1 to 100. */
  jpeg(size: Size, quality: number): Promise<Uint8Array>;
}

async function openOnBun(bytes: Uint8Array): Promise<Bitmap> {
  const { width, height } = await new Bun.Image(bytes).metadata();
  // Scaling to the same size would still make a second copy.
  const scaled = (size: Size): Bun.Image =>
    size.width === width && size.height === height
      ? new Bun.Image(bytes)
      : new Bun.Image(bytes).resize(size.width, size.height);
  return {
    width,
    height,
    // A PNG is only ever handed to the next step, so compressing it would be wasted time.
    png: (size, packed) =>
      scaled(size)
        .png({ compressionLevel: packed ? 1 : 0 })
        .bytes(),
    jpeg: (size, quality) => scaled(size).jpeg({ quality }).bytes(),
  };
}

/** The web's canvas API as far as Deno has it; Bun's types do not. */
declare const createImageBitmap: (source: Blob | Size, options?: object) => Promise<Size>;
declare const OffscreenCanvas: new (
  width: number,
  height: number,
) => {
  getContext(kind: "bitmaprenderer"): { transferFromImageBitmap(bitmap: Size): void };
  convertToBlob(options: { type: string; quality?: number }): Promise<Blob>;
};

async function openOnDeno(bytes: Uint8Array): Promise<Bitmap> {
  const source = await createImageBitmap(new Blob([bytes]));
  async function encode({ width, height }: Size, type: string, quality?: number): Promise<Uint8Array> {
    const scaled = await createImageBitmap(source, { resizeWidth: width, resizeHeight: height, resizeQuality: "high" });
    const canvas = new OffscreenCanvas(width, height);
    canvas.getContext("bitmaprenderer").transferFromImageBitmap(scaled);
    return (await canvas.convertToBlob({ type, quality })).bytes();
  }
  return {
    width: source.width,
    height: source.height,
    png: (size) => encode(size, "image/png"),
    jpeg: (size, quality) => encode(size, "image/jpeg", quality / 100),
  };
}

export const openBitmap: (bytes: Uint8Array) => Promise<Bitmap> = "Bun" in globalThis ? openOnBun : openOnDeno;
