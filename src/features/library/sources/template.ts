// `template:default/<name>` and `template:<node pack>/<name>`: the server's gallery, and node packs' examples.

import { Refusal } from "../../../base/errors.ts";
import { nearest } from "../../../base/text.ts";
import { CORE_TEMPLATES as CORE, gallery, packExamples, templateRoute } from "../../../services/comfy/templates.ts";
import type { Context } from "../../../services/context.ts";
import { type Opened, parseFrom } from "../../../services/opened.ts";

export async function open(given: string, context: Context): Promise<Opened> {
  const [, nodePack = CORE, name = ""] = /^(?:([^/]+)\/)?(.*?)(?:\.json)?$/s.exec(given) ?? [];
  const ref = `template:${nodePack}/${name}`;
  const text = nodePack === ".." ? undefined : await context.comfy.files.readText(templateRoute(nodePack, name), ref);
  if (text !== undefined) return { ref, file: parseFrom(ref, text) };

  const known = await templateRefs(context);
  if (known.includes(ref))
    throw new Refusal(
      "server_error",
      `The server lists ${ref} but does not serve it, as when its pack failed to load. See comfyui_logs.`,
    );
  throw new Refusal(
    "not_found",
    `There is no ${ref}. ${known.length ? `Nearest: ${nearest(ref, known, 3).join(", ")}` : "This server has no templates"}.`,
  );
}

async function templateRefs({ comfy }: Context): Promise<string[]> {
  const [sections, examples] = await Promise.all([gallery(comfy.http), packExamples(comfy.http)]);
  const core = sections.flatMap((section) => section.templates.map((template) => template.name));
  return Object.entries({ ...examples, [CORE]: core }).flatMap(([nodePack, names]) =>
    names.map((name) => `template:${nodePack}/${name}`),
  );
}
