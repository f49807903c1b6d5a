import type { Settings } from "../settings.ts";
import { Unreachable } from "./errors.ts";

/** Call it before contacting anything but ComfyUI, or starting a program that will. */
export function requireOnline(settings: Settings, whom: string): void {
  if (settings.COMFYUI_OFFLINE) throw new Unreachable(`COMFYUI_OFFLINE is on, so ${whom} is not contacted.`, "offline");
}
