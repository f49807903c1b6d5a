// The node packs whose possibly paid nodes the person has agreed to run without being asked, for each server.
import { sha256 } from "../../base/hash.ts";
import type { Context } from "../context.ts";

const TRUST = "trusted-packs";

const idOf = ({ comfy }: Context): string => sha256(comfy.server.key).slice(0, 24);

/** By folder in `custom_nodes`. A damaged record trusts nothing. */
export async function trustedNodePacks(context: Context): Promise<string[]> {
  const folders = await context.state.read<unknown>(TRUST, idOf(context)).catch(() => undefined);
  return Array.isArray(folders) ? folders : [];
}

export function setTrust(folders: string[], isTrusted: boolean, context: Context): Promise<void> {
  return context.state.locked(TRUST, async () => {
    const others = (await trustedNodePacks(context)).filter((folder) => !folders.includes(folder));
    await context.state.write(TRUST, idOf(context), isTrusted ? [...others, ...folders] : others);
  });
}
