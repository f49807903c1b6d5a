// Model files on another machine: through our bridge, or else as far as ComfyUI's own routes tell.
import { pool } from "../../../base/async.ts";
import { isObject } from "../../../base/json.ts";
import { bufferSource } from "../../../media/source.ts";
import { readGguf } from "../../../media/weights/gguf.ts";
import { damaged, type Header } from "../../../media/weights/header.ts";
import { headerFromJson } from "../../../media/weights/safetensors.ts";
import { askBridge, BridgeError } from "../../../services/comfy/bridge.ts";
import type { Comfy } from "../../../services/comfy/index.ts";
import { SIDECARS, sidecarName } from "../identify/claims.ts";
import { identify } from "../identify/index.ts";
import { isSafetensors, type Reader, type Reading, unlessAnswered } from "./reader.ts";

const TRUST_MS = 60_000;
const REQUESTS_AT_ONCE = 6;

/** What bridge/models.py says of a file. One whose stamp we know has nothing else. */
interface Sent {
  stamp: string;
  bytes: number;
  sidecars?: Record<string, string>;
  /** A safetensors header, and the bytes that follow it. */
  entries?: unknown;
  data_bytes?: number;
  /** The start of a GGUF file, in base64. */
  opening?: string;
  fault?: string;
}

function headerIn({ fault, entries, data_bytes = 0, opening, bytes }: Sent): Header | undefined {
  if (fault) throw damaged("its header is damaged");
  if (opening) return readGguf({ ...bufferSource(Buffer.from(opening, "base64")), size: bytes });
  return entries === undefined ? undefined : headerFromJson(entries, data_bytes);
}

async function bridgeReader(folder: string, comfy: Comfy): Promise<Reader | undefined> {
  const ask = (files: object[]): Promise<(Sent | null)[]> =>
    askBridge({ comfy }, "models", { folder, sample: folder === "loras", files });
  try {
    await ask([]);
  } catch (error) {
    return error instanceof BridgeError ? undefined : unlessAnswered(error);
  }
  return {
    batch: folder === "loras" ? 100 : 4,
    trustMs: TRUST_MS,
    async read(names, known) {
      const files = names.map((name) => ({
        name,
        stamp: known(name)?.stamp,
        sidecars: Object.fromEntries(SIDECARS.map(([suffix]) => [suffix, sidecarName(name, suffix)])),
      }));
      return (await ask(files)).map((sent, index) => {
        if (!sent) return undefined;
        const { stamp, bytes, sidecars } = sent;
        if (!sidecars) return known(names[index] as string);
        return { stamp, identity: identify({ bytes, sidecars, header: () => headerIn(sent) }) };
      });
    },
  };
}

/** These routes give sizes and metadata, but no tensors and no sidecars. */
async function routesReader(folder: string, { files, server }: Comfy): Promise<Reader> {
  const listed = new Map((await files.modelsWithSizes(folder))?.map((file) => [file.name, file]));
  async function readOne(name: string, known?: Reading): Promise<Reading> {
    const file = listed.get(name);
    const stamp = `listed ${file?.size} ${file?.modified}`;
    if (file && stamp === known?.stamp) return known;
    // The route fails on a damaged file, which must not hide the others.
    const said =
      isSafetensors(name) &&
      server.dialect === "comfyui" &&
      (await files.modelMetadata(folder, name).catch(unlessAnswered));
    const header = (): Header => headerFromJson({ __metadata__: isObject(said) ? said : {} }, 0);
    return { stamp, identity: identify({ bytes: file?.size, header, sidecars: {} }) };
  }
  return {
    batch: 100,
    trustMs: TRUST_MS,
    read: (names, known) => pool(names, REQUESTS_AT_ONCE, (name) => readOne(name, known(name))),
  };
}

export async function remoteReader(folder: string, comfy: Comfy): Promise<Reader> {
  return (await bridgeReader(folder, comfy)) ?? routesReader(folder, comfy);
}
