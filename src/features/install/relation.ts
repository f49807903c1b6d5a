// How the server that answers relates to the install on disk.
import { Refusal } from "../../base/errors.ts";
import { Unreachable } from "../../base/net/errors.ts";
import { runsFrom } from "../../services/comfy/folder.ts";
import type { Context } from "../../services/context.ts";
import { findRoot } from "./locate.ts";
import { ownProcess } from "./process/record.ts";

const PATIENCE_MS = 3000;

export interface Relation {
  /** `here`: ComfyUI runs from this install. `elsewhere`: another one answers at the address. */
  state: "down" | "here" | "elsewhere";
  /** We started it, and so may stop it. */
  ours: boolean;
  /** The version of Python that it runs on. */
  python?: string;
}

/** `busy`: something holds the address, but gives no usable answer. */
export async function probe({ comfy }: Context, timeoutMs = PATIENCE_MS): Promise<"up" | "down" | "busy"> {
  try {
    return (await comfy.stats(timeoutMs))?.system ? "up" : "busy";
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error instanceof Unreachable && error.cause !== "timeout" ? "down" : "busy";
  }
}

export async function relationTo(root: string, context: Context): Promise<Relation> {
  const { comfy } = context;
  const ours = Boolean(await ownProcess(context));
  try {
    const [stats, isHere] = await Promise.all([comfy.stats(PATIENCE_MS), runsFrom(root, comfy, PATIENCE_MS)]);
    if (!isHere) return { state: "elsewhere", ours: false };
    return { state: "here", ours, python: stats?.system?.python_version?.split(" ")[0] };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // One that is loading, or too busy to answer, has the packages open all the same.
    const isBusy = error instanceof Unreachable && error.cause === "timeout" && comfy.server.isLoopback;
    return { state: ours || isBusy ? "here" : "down", ours };
  }
}

/** For work that changes the folder for the sake of the server, which is pointless unless they are one ComfyUI. */
export async function requireServersInstall(context: Context): Promise<void> {
  const root = await findRoot(context);
  if (await runsFrom(root, context.comfy)) return;
  throw new Refusal(
    "bad_setting",
    `Nothing was done: the server at ${context.comfy.server.url} does not run from COMFYUI_ROOT (${root}). Point both at one ComfyUI, or unset COMFYUI_ROOT to install through that server's ComfyUI-Manager.`,
  );
}
