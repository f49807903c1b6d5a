// Calling the system's own libraries, on whichever runtime this is. Only 64-bit systems are supported.

/** `u64` also stands for a handle, and `buffer` for any pointer. */
interface Values {
  i32: number;
  u32: number;
  u64: bigint;
  buffer: Uint8Array | null;
}

type Kind = keyof Values;
type Signatures = Record<string, readonly [result: Exclude<Kind, "buffer">, ...parameters: Kind[]]>;
type Arguments<T extends readonly Kind[]> = { [Index in keyof T]: Values[T[Index]] };
type Functions<T extends Signatures> = {
  [Name in keyof T]: T[Name] extends readonly [infer Result extends Kind, ...infer Rest extends Kind[]]
    ? (...args: Arguments<Rest>) => Values[Result]
    : never;
};

declare const Deno:
  | {
      dlopen(library: string, symbols: unknown): { symbols: unknown };
      UnsafePointer: { of(bytes: Uint8Array): unknown; value(pointer: unknown): bigint };
    }
  | undefined;

/** Not an import, which Deno's bundler would try to follow. */
const bunFfi = (): typeof import("bun:ffi") => process.getBuiltinModule("bun:ffi") as typeof import("bun:ffi");

export function openLibrary<const T extends Signatures>(library: string, signatures: T): Functions<T> {
  const each = <R>(shape: (result: Kind, parameters: Kind[]) => R): Record<string, R> =>
    Object.fromEntries(Object.entries(signatures).map(([name, [result, ...rest]]) => [name, shape(result, rest)]));
  if (typeof Deno !== "undefined") {
    const symbols = each((result, parameters) => ({ result, parameters }));
    return Deno.dlopen(library, symbols).symbols as Functions<T>;
  }
  // Bun's own `buffer` takes no null.
  const symbols = each((returns, kinds) => ({
    returns,
    args: kinds.map((kind) => (kind === "buffer" ? "ptr" : kind)),
  }));
  return bunFfi().dlopen(library, symbols).symbols as unknown as Functions<T>;
}

/** Zeroed memory that stays in its place. A runtime may move a small array that has no buffer of its own. */
export function allocate(bytes: number): Buffer {
  return Buffer.from(new ArrayBuffer(bytes));
}

/** For a structure that points to another. It is valid while `bytes` is in use. */
export function addressOf(bytes: Uint8Array): bigint {
  if (typeof Deno !== "undefined") return Deno.UnsafePointer.value(Deno.UnsafePointer.of(bytes));
  return BigInt(bunFfi().ptr(bytes));
}
