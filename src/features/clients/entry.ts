// Our entry in a client's document: where it is, what it should hold, and whose it is.
import { resolve } from "node:path";
import { isObject, type JsonObject } from "../../base/json.ts";
import type { Command } from "../../base/runtime/self.ts";
import type { Env } from "../../base/settings.ts";
import { type Path, valueAt } from "./formats/editor.ts";
import { type Client, ENTRY_NAME, type Launch, type Layout } from "./table.ts";

const PLAIN_KEYS: NonNullable<Layout["keys"]> = { command: "command", args: "args", env: "env" };

/** These move our settings and state, and many clients hide their own environment from a server. */
const FOLDER_VARIABLES = ["COMFYUI_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];

export function launchOf([command, ...args]: Command, env: Env): Launch {
  const folders = FOLDER_VARIABLES.flatMap((name) => (env[name] ? [[name, resolve(env[name])]] : []));
  return { command, args: [...args, "serve"], env: Object.fromEntries(folders) };
}

export interface Slot {
  layout: Layout;
  path: Path;
  /** What is there now. */
  entry: unknown;
}

export function slotIn(client: Client, document: unknown): Slot {
  const layout = client.layoutOf?.(document) ?? client;
  const container = valueAt(document, layout.container);
  const entries = Array.isArray(container) ? container : [];
  const index = entries.findIndex((entry) => entry?.name === ENTRY_NAME);
  const path = [...layout.container, layout.list ? (index < 0 ? entries.length : index) : ENTRY_NAME];
  return { layout, path, entry: valueAt(document, path) };
}

/** The entry that starts `launch`, holding whatever the user has added to the old one. */
export function entryFor({ keys = PLAIN_KEYS, fixed, defaults }: Layout, launch: Launch, old: JsonObject): JsonObject {
  const { command, args, env } = launch;
  const start = keys.args ? { [keys.command]: command, [keys.args]: args } : { [keys.command]: [command, ...args] };
  const oldEnv = old[keys.env];
  const variables = Object.keys(env).length > 0 ? { [keys.env]: { ...(isObject(oldEnv) ? oldEnv : {}), ...env } } : {};
  const ours = { ...fixed, ...start, ...variables };
  return { ...ours, ...defaults, ...old, ...ours };
}

/** What an entry starts, or undefined if it starts nothing, as one for a remote server does. */
export function launchIn({ layout: { keys = PLAIN_KEYS }, entry }: Slot): Launch | undefined {
  if (!isObject(entry)) return undefined;
  const [command, ...args] = [entry[keys.command], (keys.args && entry[keys.args]) ?? []].flat();
  const env = entry[keys.env];
  if (typeof command !== "string") return undefined;
  return { command, args: args.map(String), env: isObject(env) ? (env as Launch["env"]) : {} };
}

/** Other ComfyUI servers use the same entry name. Ours is this very command, or a copy of the program elsewhere. */
export function isOurs(found: Launch | undefined, launch: Launch): boolean {
  if (!found) return false;
  const words = [found.command, ...found.args];
  const programWords = [launch.command, ...launch.args.slice(0, -1)];
  return programWords.every((word, index) => words[index] === word) || words.some((word) => /comfy-easel/i.test(word));
}
