// Finds a choice under this server's spelling of it. A choice that is merely similar is never taken.
import { isDeepStrictEqual } from "node:util";
import { optionsOf } from "../validate/declared.ts";
import { isModelFile } from "../validate/values.ts";
import { respellRows } from "./lora-rows.ts";
import type { Change } from "./plan.ts";
import type { Wiring } from "./wiring.ts";

type Reading = (text: string) => string;

const withSlashes: Reading = (text) => text.replaceAll("\\", "/");
const fileName: Reading = (text) => (isModelFile(text) ? text.replace(/^.*[/\\]/, "") : text);
const caseless: Reading = (text) => withSlashes(text).trim().toLowerCase();
/** `model` for `sd/model.safetensors`, and `16:9` for `16:9 (Widescreen)`. */
const shortName: Reading = (text) =>
  isModelFile(text) ? caseless(fileName(text)).replace(/\.\w+$/, "") : caseless(text).replace(/ \(.*\)$/, "");

function onlyMatch(wanted: string, choices: unknown[], read: Reading): unknown {
  const matches = choices.filter((choice) => read(String(choice)) === wanted);
  return matches.length === 1 ? matches[0] : undefined;
}

/** Thousands of models have these names, and only their folders tell them apart. */
const GENERIC_NAME = /[/\\]((diffusion_)?pytorch_model|(adapter_)?model|pytorch_lora_weights)([._]fp\d+)?\.\w+$/i;
const withLastFolder: Reading = (text) => caseless(text).split("/").slice(-2).join("/");

/** The same file, with the server's slashes or in the one folder that holds a file of that name. */
function matchFile(text: string, choices: unknown[]): unknown {
  const ending = GENERIC_NAME.test(text) ? withLastFolder : fileName;
  return onlyMatch(withSlashes(text), choices, withSlashes) ?? onlyMatch(ending(text), choices, ending);
}

/** The one choice that a person means by this text. */
export function matchChoice(text: string, choices: unknown[]): unknown {
  if (choices.includes(text)) return text;
  return (
    matchFile(text, choices) ??
    onlyMatch(caseless(text), choices, caseless) ??
    onlyMatch(caseless(text), choices, shortName)
  );
}

/** File names that the workflow spells otherwise than the server does. */
export function respellings(wiring: Wiring): Change[] {
  return wiring.portsOf(wiring.feeding).flatMap((use) => {
    const spec = wiring.spec(use);
    const choices = spec && optionsOf(spec);
    const value = wiring.value(use);
    const rows = respellRows(wiring, use, value, matchFile);
    if (rows !== value && !isDeepStrictEqual(rows, value)) return [{ slot: { use, origin: use }, value: rows }];
    if (!choices || typeof value !== "string" || choices.includes(value) || !wiring.source(use)) return [];
    const match = matchFile(value, choices);
    return typeof match === "string" ? [{ slot: { use, origin: use }, value: match }] : [];
  });
}
