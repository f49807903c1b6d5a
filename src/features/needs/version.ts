// Whether the server is as new as a template asks.
import { compareVersions } from "../../base/semver.ts";
import { quote } from "../../base/text.ts";
import { galleryEntry } from "../../services/comfy/templates.ts";
import type { Context } from "../../services/context.ts";
import type { Note } from "../../workflow/problem.ts";

export async function versionNotes(ref: string | undefined, context: Context): Promise<Note[]> {
  const wanted = (await galleryEntry(ref, context.comfy.http))?.minComfyUIVersion;
  const has = wanted && (await (await import("./find.ts")).serverVersion(context));
  if (!wanted || !has || compareVersions(has, wanted) >= 0) return [];
  const message = `The template asks for ComfyUI ${quote(wanted, 20)}, and this one is ${quote(has, 20)}. It may fail or give other results: update ComfyUI.`;
  return [{ code: "old_server", value: wanted, message }];
}
