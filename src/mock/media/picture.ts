export interface Picture {
  width: number;
  height: number;
  /** Three bytes a pixel, row by row. */
  rgb: Uint8Array;
}

export function solid(width: number, height: number, colour: number): Picture {
  return { width, height, rgb: Buffer.alloc(width * height * 3, Uint8Array.of(colour >> 16, colour >> 8, colour)) };
}

export function invert(picture: Picture): Picture {
  return { ...picture, rgb: picture.rgb.map((value) => 255 - value) };
}

/** Of two pictures of one size; `share` is the second one's. */
export function blend(under: Picture, over: Picture, share: number): Picture {
  return { ...under, rgb: under.rgb.map((value, at) => value + ((over.rgb[at] as number) - value) * share) };
}

export function resize(picture: Picture, width: number, height: number): Picture {
  if (picture.width === width && picture.height === height) return picture;
  const rgb = new Uint8Array(width * height * 3);
  for (let y = 0, to = 0; y < height; y++) {
    const row = Math.floor((y * picture.height) / height) * picture.width;
    for (let x = 0; x < width; x++) {
      const from = (row + Math.floor((x * picture.width) / width)) * 3;
      for (let channel = 0; channel < 3; channel++) rgb[to++] = picture.rgb[from + channel] as number;
    }
  }
  return { width, height, rgb };
}
