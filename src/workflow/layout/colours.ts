// The editor's own colours: a node's title bar, its body, and a group.
import { Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";

const PALETTE = new Map([
  ["red", ["#322", "#533", "#A88"]],
  ["brown", ["#332922", "#593930", "#b06634"]],
  ["green", ["#232", "#353", "#8A8"]],
  ["blue", ["#223", "#335", "#88A"]],
  ["pale_blue", ["#2a363b", "#3f5159", "#3f789e"]],
  ["cyan", ["#233", "#355", "#8AA"]],
  ["purple", ["#323", "#535", "#a1309b"]],
  ["yellow", ["#432", "#653", "#b58b2a"]],
  ["black", ["#222", "#000", "#444"]],
  ["none", []],
]);

export function coloursOf(name: string): { title?: string; body?: string; group?: string } {
  const own = /^#([\da-f]{3}){1,2}$/i.test(name) ? [name, name, name] : undefined;
  const colours = own ?? PALETTE.get(name.toLowerCase().replace(" ", "_"));
  if (!colours)
    throw new Refusal(
      "invalid_argument",
      `${quote(name)} is not a colour. Give #rrggbb or ${[...PALETTE.keys()].join(", ")}.`,
    );
  const [title, body, group] = colours;
  return { title, body, group };
}

/** Undefined for a name that is not in the palette. */
export function groupColour(name: string): string | undefined {
  return PALETTE.get(name)?.[2];
}
