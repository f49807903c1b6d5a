/** Frees a buffer that the runtime made, and that nothing else views. Bun's collector would let hundreds of megabytes pile up. */
export function release(bytes: Uint8Array): void {
  if (bytes.length === bytes.buffer.byteLength) (bytes.buffer as ArrayBuffer).transfer(0);
}

/** Bun would keep or grow its heap rather than pause. */
export function collectGarbage(): void {
  globalThis.Bun?.gc(true);
}

/** For a long loop that makes garbage quickly. Call the result once in each turn. */
export function collectingEvery(turns: number): () => void {
  let count = 0;
  return () => {
    if (++count % turns === 0) collectGarbage();
  };
}

/** Also drops compiled code, so it is for code that will not run again. */
export function shrinkHeap(): void {
  collectGarbage();
  globalThis.Bun?.shrink();
}

/** For a worker. Bun's last stage of compiling takes 15 MiB, and gains nothing in work that mostly waits. */
export const LEAN_ENV = { BUN_JSC_useFTLJIT: "0" };
