// The ComfyUI that comfy-easel started for this server address, whichever of its processes did so.

import { existsSync } from "node:fs";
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
  /** Of the launch that this one took over from, whose server stops it on closing. */
  firstPid?: number;
}

type Where = Pick<Context, "comfy" | "state">;

/** Names the server's records in the state folder. */
export function addressKey({ comfy }: Where): string {
  return sha256(comfy.server.key).slice(0, 12);
}

/** Version 0.1.0 named them by the port alone, or by a remote server's whole address. */
function earlierKey({ comfy: { server } }: Where): string {
  return sha256(server.isLoopback ? new URL(server.url).port : server.url).slice(0, 12);
}

export function logFile(context: Where, key = addressKey(context)): string {
  return context.state.path(KIND, `${key}.log`);
}

/** The log of the last launch, if there was one. */
export function findLog(context: Where): string | undefined {
  return [logFile(context), logFile(context, earlierKey(context))].find((file) => existsSync(file));
}

export async function readLaunch(context: Where): Promise<Launch | undefined> {
  const { state } = context;
  return (await state.read<Launch>(KIND, addressKey(context))) ?? state.read(KIND, earlierKey(context));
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
