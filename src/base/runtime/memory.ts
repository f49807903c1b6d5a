/** Frees a buffer that the runtime made, and that nothing else views. Bun's collector would let hundreds of megabytes pile up. */
export function release(bytes: Uint8Array): void {
  if (bytes.length === bytes.buffer.byteLength) (bytes.buffer as ArrayBuffer).transfer(0);
}

/** For a long loop that makes garbage quickly. Bun would grow its heap rather than pause. */
export function collectGarbage(): void {
  globalThis.Bun?.gc(true);
}
