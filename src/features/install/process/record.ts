// The ComfyUI that comfy-easel started for this server address, whichever of its processes did so.

import { sha256 } from "../../../base/hash.ts";
import type { Context } from "../../../services/context.ts";
import { leftBehind, type Member, treeOf } from "./table.ts";

const KIND = "processes";
/** For this long after a launch, its id is taken not to have been used again. */
const FRESH_MS = 60_000;

export interface Launch {
  /** The process that was spawned. */
  pid: number;
  at: number;
  /** Its tree as last seen. Any one of them leads to the rest. */
  members: Member[];
}

type Where = Pick<Context, "comfy" | "state">;

export function isLoopback(url: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

/** `localhost` and `127.0.0.1` are one server. */
export function addressKey({ comfy: { http } }: Where): string {
  return sha256(isLoopback(http.url) ? new URL(http.url).port : http.url).slice(0, 12);
}

export function logFile(context: Where): string {
  return context.state.path(KIND, `${addressKey(context)}.log`);
}

export function readLaunch(context: Where): Promise<Launch | undefined> {
  return context.state.read(KIND, addressKey(context));
}

export function writeLaunch(launch: Launch, context: Where): Promise<void> {
  return context.state.write(KIND, addressKey(context), launch);
}

/** Undefined unless it still runs. */
export async function ownProcess(context: Where): Promise<Launch | undefined> {
  const launch = await readLaunch(context);
  return launch && (await follow(launch, context)) ? launch : undefined;
}

/** Whether it still runs. A launcher may end and leave ComfyUI running, so each new member of the tree is noted. */
export async function follow(launch: Launch, context: Where): Promise<boolean> {
  const found = await treeOf(launch.members);
  const tree = found.length || Date.now() - launch.at > FRESH_MS ? found : await leftBehind(launch.pid);
  if (tree.some(({ pid }) => !launch.members.some((member) => member.pid === pid))) {
    launch.members = [...launch.members.slice(0, 1), ...tree];
    await writeLaunch(launch, context);
  }
  return tree.length > 0;
}
