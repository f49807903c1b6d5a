// A GGUF header: typed keys, then each tensor's name, dimensions and type.
import { LIMITS } from "../../base/limits.ts";
import type { Source } from "../source.ts";
import { damaged, type Header, headerTooLarge } from "./header.ts";

const CHUNK_BYTES = 262_144;
const [UINT32, INT32, STRING, ARRAY] = [4, 5, 8, 9];
/** Bytes of each type of value, by its number. */
const VALUE_BYTES = [1, 1, 2, 2, 4, 4, 4, 1, undefined, undefined, 8, 8, 8];
const TENSOR_TYPES =
  `F32 F16 Q4_0 Q4_1 - - Q5_0 Q5_1 Q8_0 Q8_1 Q2_K Q3_K Q4_K Q5_K Q6_K Q8_K IQ2_XXS IQ2_XS IQ3_XXS IQ1_S
  IQ4_NL IQ3_S IQ2_S IQ4_XS I8 I16 I32 I64 F64 IQ1_M BF16`.split(/\s+/);
const MOST_DIMENSIONS = 8;
const MOST_ENTRIES = 200_000;
/** Where a converter keeps the shape of a tensor that it had to fold. */
const TRUE_SHAPE = "comfy.gguf.orig_shape.";

class Cursor {
  #at = 0;
  #chunk: Buffer = Buffer.alloc(0);
  #chunkAt = 0;

  constructor(private readonly source: Source) {}

  skip(bytes: number): void {
    this.#at += bytes;
    if (this.#at > LIMITS.modelHeaderBytes) throw headerTooLarge();
    if (this.#at > this.source.size) throw damaged("it is cut short");
  }

  uint32(): number {
    const at = this.#take(4);
    return this.#chunk.readUInt32LE(at);
  }

  uint64(): number {
    return this.uint32() + this.uint32() * 2 ** 32;
  }

  text(): string {
    const length = this.uint64();
    const at = this.#take(length);
    return this.#chunk.toString("utf8", at, at + length);
  }

  /** Moves on, and says where in the chunk the bytes are. */
  #take(bytes: number): number {
    const start = this.#at;
    this.skip(bytes);
    if (this.#at > this.#chunkAt + this.#chunk.length) {
      [this.#chunk, this.#chunkAt] = [this.source.read(start, Math.max(bytes, CHUNK_BYTES)), start];
      if (this.#chunk.length < bytes) throw damaged("it is cut short");
    }
    return start - this.#chunkAt;
  }
}

function skipValues(cursor: Cursor, type: number, count: number): void {
  const bytes = VALUE_BYTES[type];
  if (bytes) cursor.skip(bytes * count);
  else if (type === STRING) for (let index = 0; index < count; index++) cursor.skip(cursor.uint64());
  else throw damaged("its header is damaged");
}

/** Text and short lists of integers. Any other value is passed over. */
function readValue(cursor: Cursor): string | number[] | undefined {
  const type = cursor.uint32();
  if (type === STRING) return cursor.text();
  const [itemType, count] = type === ARRAY ? [cursor.uint32(), cursor.uint64()] : [type, 1];
  if ((itemType === UINT32 || itemType === INT32) && count <= MOST_DIMENSIONS)
    return Array.from({ length: count }, () => cursor.uint32());
  skipValues(cursor, itemType, count);
  return undefined;
}

export function readGguf(source: Source): Header {
  if (source.read(0, 4).toString("latin1") !== "GGUF") throw damaged("it is not a GGUF file");
  const cursor = new Cursor(source);
  cursor.skip(4);
  if (![2, 3].includes(cursor.uint32())) throw damaged("it is of an unknown version of GGUF");
  const [tensorCount, keyCount] = [cursor.uint64(), cursor.uint64()];
  if (tensorCount + keyCount > MOST_ENTRIES) throw headerTooLarge();

  const values = new Map(Array.from({ length: keyCount }, () => [cursor.text(), readValue(cursor)]));
  const tensors: Header["tensors"] = new Map();
  for (let index = 0; index < tensorCount; index++) {
    const [name, rank] = [cursor.text(), cursor.uint32()];
    if (rank > MOST_DIMENSIONS) throw damaged("its header is damaged");
    const stored = Array.from({ length: rank }, () => cursor.uint64()).reverse();
    const trueShape = values.get(TRUE_SHAPE + name);
    const type = TENSOR_TYPES[cursor.uint32()] ?? "quantized";
    if (cursor.uint64() > source.size) throw damaged("it is cut short");
    tensors.set(name, { type, shape: Array.isArray(trueShape) ? trueShape : stored });
  }
  const texts = [...values].filter((entry): entry is [string, string] => typeof entry[1] === "string");
  return { tensors, metadata: Object.fromEntries(texts) };
}
