// `server:workflows/a/b.json`: a workflow saved in ComfyUI's user data.

import { Refusal } from "../../../base/errors.ts";
import { nearest, quote } from "../../../base/text.ts";
import { decodingProxy } from "../../../services/comfy/user-data.ts";
import type { Context } from "../../../services/context.ts";
import { guideName, type Opened, parseFrom } from "../../../services/opened.ts";

/** The editor's sidebar shows neither the folder nor the extension, so people leave them out. */
export function savedPath(name: string): string {
  const path = name.replaceAll("\\", "/").replace(/^\/+/, "");
  if (path.split("/").includes(".."))
    throw new Refusal("not_allowed", `${quote(name)} leaves the server's workflows folder.`);
  return (/^(workflows|subgraphs)\//.test(path) ? "" : "workflows/") + path + (/\.json$/i.test(path) ? "" : ".json");
}

export async function savedWorkflowRefs({ comfy }: Context): Promise<string[]> {
  const files = await comfy.files.listUserFiles("workflows");
  return files.filter(({ path }) => /(^|\/)[^./][^/]*\.json$/i.test(path)).map(({ path }) => `server:${path}`);
}

export async function open(name: string, context: Context): Promise<Opened> {
  const { files } = context.comfy;
  const path = savedPath(name);
  const ref = `server:${path}`;
  const text = await files.readUserFile(path);
  if (text !== undefined)
    return { ref, file: parseFrom(ref, text), text, guide: () => files.readUserFile(guideName(path)) };

  const saved = await savedWorkflowRefs(context);
  if (saved.includes(ref)) throw decodingProxy(`The server lists ${ref} but will not send it.`);
  const next = saved.length
    ? `Nearest: ${nearest(ref, saved, 3).join(", ")}`
    : "Nothing is saved there yet; comfyui_discover_workflows finds templates";
  throw new Refusal("not_found", `There is no ${ref}. ${next}.`);
}
