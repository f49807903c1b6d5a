// Which tools COMFYUI_TOOLS leaves on.
import { unlessRefused } from "../base/errors.ts";
import type { Settings } from "../base/settings.ts";
import { nearest, quote } from "../base/text.ts";
import { GROUPS, type ToolEntry } from "./registry.ts";
import { TOOL_PREFIX } from "./tool.ts";

type Named = Pick<ToolEntry, "name" | "group">;

export interface Selection<T> {
  on: T[];
  off: T[];
  problems: string[];
}

/** A list that only drops tools starts from all of them. `status` stays on, to say what is off. */
export function selectTools<T extends Named>(tools: readonly T[], settings: Settings): Selection<T> {
  const words = unlessRefused(() => settings.COMFYUI_TOOLS ?? []) ?? ["status"];
  const chosen = new Set(words.every((word) => word.startsWith("-")) ? tools : []);
  const problems: string[] = [];
  for (const word of words) {
    const name = word.toLowerCase().replace(/^-/, "").replace(TOOL_PREFIX, "");
    // `canvas` is both a group and a tool; with its prefix it means the tool.
    const isMeant = (tool: T): boolean =>
      tool.name === name || (!word.includes(TOOL_PREFIX) && (name === "all" || tool.group === name));
    const meant = tools.filter(isMeant);
    if (!meant.length) {
      const [guess] = nearest(name, [...GROUPS, ...tools.map((tool) => tool.name)]);
      problems.push(`COMFYUI_TOOLS names ${quote(word)}, which is no tool or group. Did you mean ${guess}?`);
    }
    for (const tool of meant) chosen[word.startsWith("-") ? "delete" : "add"](tool);
  }
  const isOn = (tool: T): boolean => chosen.has(tool) || tool.name === "status";
  return { on: tools.filter(isOn), off: tools.filter((tool) => !isOn(tool)), problems };
}
