// The kinds of model file, which of them may be fetched, and how to tell one from an error page.
import { open } from "node:fs/promises";
import { Refusal } from "../../base/errors.ts";
import type { Settings } from "../../base/settings.ts";
import { quote } from "../../base/text.ts";

export const OPENING_BYTES = 16;
/** The safetensors library refuses a longer header too. */
const MAX_HEADER_BYTES = 100_000_000;

export interface Format {
  name: string;
  extensions: RegExp;
  opensWith(opening: Buffer): boolean;
}

const SAFETENSORS: Format = {
  name: "safetensors",
  extensions: /\.(safetensors|sft)$/i,
  opensWith: (bytes) => bytes[8] === 0x7b && bytes.readBigUInt64LE() <= MAX_HEADER_BYTES,
};

/** A zip, as torch writes today, or a bare pickle of protocol 2 or later. */
const PICKLE: Format = {
  name: "pickle",
  extensions: /\.(ckpt|pt2?|pth|bin|pkl|pickle)$/i,
  opensWith: (bytes) => bytes.toString("latin1", 0, 2) === "PK" || bytes[0] === 0x80,
};

const FORMATS: Format[] = [
  SAFETENSORS,
  { name: "GGUF", extensions: /\.gguf$/i, opensWith: (bytes) => bytes.toString("latin1", 0, 4) === "GGUF" },
  { name: "ONNX", extensions: /\.onnx$/i, opensWith: (bytes) => bytes[0] === 0x08 },
  PICKLE,
];

export function formatOf(name: string): Format | undefined {
  return FORMATS.find(({ extensions }) => extensions.test(name));
}

export function refusePickle(name: string, settings: Settings): void {
  if (formatOf(name) !== PICKLE || settings.COMFYUI_DOWNLOAD_ALLOW_PICKLE) return;
  throw new Refusal(
    "not_allowed",
    `${quote(name)} is a pickle, which can run code as it loads. Use a .safetensors or .gguf copy, or the user can set COMFYUI_DOWNLOAD_ALLOW_PICKLE=true.`,
  );
}

/** The format of a file that may be fetched. */
export function allowedFormat(name: string, settings: Settings): Format {
  refusePickle(name, settings);
  const format = formatOf(name);
  if (format) return format;
  throw new Refusal(
    "invalid_argument",
    `${quote(name)} is not a model file. Give a link or a filename that ends in .safetensors or .gguf.`,
  );
}

/** Why a whole file is not what its name says, if it is not. A safetensors header also tells if it was cut short. */
export async function contentFault(path: string, format: Format): Promise<string | undefined> {
  await using file = await open(path);
  const read = async (length: number, at: number): Promise<Buffer> =>
    (await file.read(Buffer.alloc(length), 0, length, at)).buffer;
  const opening = await read(OPENING_BYTES, 0);
  if (!format.opensWith(opening)) return `it is not a ${format.name} file`;
  if (format !== SAFETENSORS) return undefined;
  const headerBytes = Number(opening.readBigUInt64LE());
  const dataBytes = tensorBytes((await read(headerBytes, 8)).toString());
  if (dataBytes === undefined) return "its safetensors header is damaged";
  const [expected, { size }] = [8 + headerBytes + dataBytes, await file.stat()];
  return size < expected ? `its header describes ${expected} bytes, and it has ${size}` : undefined;
}

function tensorBytes(header: string): number | undefined {
  try {
    const tensors: { data_offsets?: number[] }[] = Object.values(JSON.parse(header));
    return tensors.reduce((end, { data_offsets }) => Math.max(end, data_offsets?.[1] ?? 0), 0);
  } catch {
    return undefined;
  }
}
