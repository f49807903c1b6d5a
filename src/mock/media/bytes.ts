/** A string stands for its UTF-8 bytes. */
export type Part = string | Uint8Array | number[];

export function concat(...parts: Part[]): Buffer {
  return Buffer.concat(parts.map((part) => (part instanceof Uint8Array ? part : Buffer.from(part))));
}

/** Big-endian. */
export function u16(...values: number[]): number[] {
  return values.flatMap((value) => [(value >> 8) & 255, value & 255]);
}

/** Big-endian. */
export function u32(...values: number[]): number[] {
  return values.flatMap((value) => u16(value >>> 16, value));
}
