// Civitai counts each request for a file against a download limit, so what one showed is kept for the plans that follow.
import { sha256 } from "../../base/hash.ts";
import type { State } from "../store/state.ts";
import type { HubFile } from "./hub.ts";

const [KIND, ID] = ["probes", "sizes"];
const KEPT_MS = 60 * 60_000;

type Sizes = Record<string, { size: number; at: number }>;

/** Only a file whose hub names its hash is kept: it cannot change under that key. Another token may see it differently. */
function keyOf({ url, sha256: hash, login }: HubFile): string | undefined {
  return hash && sha256(`${url} ${hash} ${login?.token}`);
}

/** A cache that cannot be read or written costs a request, and nothing else. */
async function recentSizes(state: State): Promise<Sizes> {
  const sizes = await state.read<Sizes>(KIND, ID).catch(() => undefined);
  return Object.fromEntries(Object.entries(sizes ?? {}).filter(([, { at }]) => Date.now() - at < KEPT_MS));
}

/** The exact size of a file that was lately seen to be a model, and within reach. */
export async function probedSize(file: HubFile, state: State): Promise<number | undefined> {
  const key = keyOf(file);
  return key ? (await recentSizes(state))[key]?.size : undefined;
}

export async function keepProbedSize(file: HubFile, size: number, state: State): Promise<void> {
  const key = keyOf(file);
  if (key)
    await state
      .update(KIND, ID, async () => ({ ...(await recentSizes(state)), [key]: { size, at: Date.now() } }))
      .catch(() => {});
}
