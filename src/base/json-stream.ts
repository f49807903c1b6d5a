// Cuts a JSON object that is too large to hold as text into smaller objects, between its members.

const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
/** How each bracket changes the depth. */
const STEPS = new Int8Array(256);
for (const [brackets, step] of [
  ["{[", 1],
  ["}]", -1],
] as const)
  for (const byte of Buffer.from(brackets)) STEPS[byte] = step;

/** Each piece but the last has at least `leastBytes`. Text that is not a JSON object gives a piece that is not either. */
export async function* piecesOf(chunks: AsyncIterable<Uint8Array>, leastBytes: number): AsyncIterable<Uint8Array> {
  const scanner = new Scanner();
  let held: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    const comma = scanner.lastCommaIn(chunk);
    size += chunk.length;
    if (comma < 0 || size - chunk.length + comma < leastBytes) {
      held.push(chunk);
      continue;
    }
    yield Buffer.concat([...held, chunk.subarray(0, comma), Buffer.from("}")]);
    held = [Buffer.from("{"), chunk.subarray(comma + 1)];
    size = chunk.length - comma;
  }
  yield Buffer.concat(held);
}

class Scanner {
  private depth = 0;
  private isInString = false;
  /** 1 if the last chunk ended in a backslash, which escapes the first byte of the next. */
  private skip = 0;

  /** Where the last comma between two members of the outer object is, or -1. Give it every chunk, in order. */
  lastCommaIn(chunk: Uint8Array): number {
    let { depth, isInString, skip: at } = this;
    let comma = -1;
    for (; at < chunk.length; at++) {
      const byte = chunk[at] as number;
      if (byte === QUOTE) isInString = !isInString;
      else if (isInString) at += Number(byte === BACKSLASH);
      else if (byte !== COMMA) depth += STEPS[byte] as number;
      else if (depth === 1) comma = at;
    }
    Object.assign(this, { depth, isInString, skip: at - chunk.length });
    return comma;
  }
}
