// The requirements that the user has told ComfyUI-Manager to replace or skip, such as to keep one build of OpenCV.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { decodeText } from "../../../base/decode.ts";
import { messageOf, Refusal } from "../../../base/errors.ts";
import { ifPresent } from "../../../base/files.ts";
import { isObject, parseJson } from "../../../base/json.ts";
import { canonicalName } from "./inventory.ts";
import type { Rewrite } from "./requirements.ts";

/** Below `user`. The second is where Manager kept its settings before it had a protected folder. */
const FOLDERS = ["__manager", "default/ComfyUI-Manager"];

async function readSetting(root: string, name: string): Promise<{ file: string; text: string } | undefined> {
  for (const file of FOLDERS.map((folder) => join(root, "user", folder, name))) {
    const bytes = await ifPresent(readFile(file));
    if (bytes) return { file, text: decodeText(bytes, file) };
  }
  return undefined;
}

async function readOverrides(root: string): Promise<Map<string, unknown>> {
  const found = await readSetting(root, "pip_overrides.json");
  try {
    const overrides = parseJson(found?.text.trim() || "{}");
    if (!isObject(overrides)) throw new Error("it is not an object");
    return new Map(Object.entries(overrides));
  } catch (error) {
    throw new Refusal("invalid_file", `Cannot read ${found?.file}: ${messageOf(error)}.`);
  }
}

/** As in Manager, an override replaces a whole line, and the blacklist names packages. */
export async function readManagerRules(root: string): Promise<Rewrite> {
  const overrides = await readOverrides(root);
  const blacklist = (await readSetting(root, "pip_blacklist.list"))?.text.split(/\s+/).map(canonicalName) ?? [];
  return (line) => {
    const replaced = String(overrides.get(line) ?? line);
    const name = /^[\w.-]+/.exec(replaced)?.[0];
    return name && blacklist.includes(canonicalName(name)) ? "" : replaced;
  };
}
