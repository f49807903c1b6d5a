// The settings that `configure` asks about, and what makes an answer wrong.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { SETTINGS, type SettingName, type Settings } from "../../base/settings.ts";
import { TOOLS } from "../../tools/registry.ts";
import { selectTools } from "../../tools/selection.ts";
import type { Texts } from "../texts/en.ts";

export type Asked = keyof Texts["settings"];

export const isSetting = (name: string): name is SettingName => Object.hasOwn(SETTINGS, name);
export const isSecret = (name: SettingName): boolean => "secret" in SETTINGS[name];

/** The portable build for Windows keeps ComfyUI one folder down. */
export function rootFault(t: Texts, folder: string): string | undefined {
  if (!existsSync(folder)) return t.configure.missing(folder);
  const isComfy = ["custom_nodes", "main.py", "ComfyUI/main.py"].some((sign) => existsSync(join(folder, sign)));
  return isComfy ? undefined : t.configure.notComfy(folder);
}

function toolsFault(t: Texts, COMFYUI_TOOLS: string[]): string | undefined {
  const [problem] = selectTools(TOOLS, { COMFYUI_TOOLS } as Settings).problems;
  return problem && t.relay(problem);
}

/** The answer as it is stored. A path becomes absolute, since clients start the server in other folders. */
export function tidy(name: SettingName, answer: string): string {
  if (name === "COMFYUI_PASSWORD") return answer;
  if (!answer.trim()) return "";
  const value = SETTINGS[name].parse(answer.trim());
  if (typeof value === "object" && name === "COMFYUI_CATALOGUE") return String(Object.values(value)[0]);
  // Their parsed forms cannot be joined back without their quotes and separators.
  if (name === "COMFYUI_HEADERS" || name === "COMFYUI_LAUNCH_ARGS") return answer.trim();
  return Array.isArray(value) ? value.join(name === "COMFYUI_UPLOAD_ROOT" ? delimiter : ",") : String(value);
}

export function faultIn(t: Texts, name: SettingName, answer: string): string | undefined {
  let value: string;
  try {
    value = tidy(name, answer);
  } catch (error) {
    return t.relay(`${name} ${messageOf(error)}.`);
  }
  if (!value) return undefined;
  if (name === "COMFYUI_ROOT") return rootFault(t, value);
  if (name === "COMFYUI_LAUNCH_SCRIPT" && !existsSync(value)) return t.configure.missing(value);
  if (name === "COMFYUI_TOOLS") return toolsFault(t, value.split(","));
  return undefined;
}
