import { Refusal } from "../../base/errors.ts";
import { nearest, quote } from "../../base/text.ts";

/** What people, and older versions of ComfyUI, call the folders. */
const FOLDER_ALIASES = new Map([
  ["unet", "diffusion_models"],
  ["clip", "text_encoders"],
]);

export function folderNamed(given: string, folders: string[]): string {
  const singular = (name: string): string => name.trim().toLowerCase().replace(/s$/, "");
  const folder =
    folders.find((name) => name === given) ??
    folders.find((name) => singular(name) === singular(given) || name === FOLDER_ALIASES.get(singular(given)));
  if (folder) return folder;
  throw new Refusal(
    "not_found",
    `The server has no model folder ${quote(given)}. Nearest first, it has: ${nearest(given, folders, 40).join(", ")}.`,
  );
}
