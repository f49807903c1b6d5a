// Adds our entry to a config's text, or takes it out, and checks that nothing else changed. No I/O.
import { isDeepStrictEqual } from "node:util";
import { messageOf, Refusal } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { splitBom } from "../../base/text-file.ts";
import { entryFor, launchIn, type Slot, slotIn } from "./entry.ts";
import { type Editor, nest, type Path, valueAt } from "./formats/editor.ts";
import { FORMATS } from "./formats/index.ts";
import type { Client, Launch } from "./table.ts";

export type Obstacle = "syntax" | "encoding" | "shape" | "sideEffect" | "readOnly" | "changed" | "system";

/** Why a file is left as it is. The command words it in the user's language. */
export class CannotEdit extends Refusal {
  constructor(
    readonly obstacle: Obstacle,
    detail = "",
  ) {
    super("invalid_file", detail);
  }
}

export interface Config extends Slot {
  editor: Editor;
  bom: string;
  text: string;
}

/** Maps and lists of one prototype, whichever parser made them. */
const plain = (editor: Editor, text: string): unknown => structuredClone(editor.parse(text));

export async function parseConfig(client: Client, content: string | undefined): Promise<Config> {
  const editor = await FORMATS[client.format]();
  const [bom, text] = splitBom(content ?? client.ownFile ?? "");
  let document: unknown;
  try {
    document = plain(editor, text);
  } catch (error) {
    // Further lines quote the file, which may hold secrets.
    throw new CannotEdit("syntax", messageOf(error).split("\n")[0]?.replace(/:$/, ""));
  }
  const slot = slotIn(client, document);
  for (const [depth, key] of slot.path.entries()) {
    const holder = valueAt(document, slot.path.slice(0, depth));
    const fits = typeof key === "number" ? Array.isArray(holder) : isObject(holder);
    if (!fits && (depth === 0 || holder != null)) throw new CannotEdit("shape", slot.path.slice(0, depth).join("."));
  }
  return { ...slot, editor, bom, text };
}

/** The document without our entry, and without the containers that only it fills. */
function besides(value: unknown, [key, ...deeper]: Path, present: boolean): unknown {
  if (key === undefined || value == null) return undefined;
  const others = Object.entries(value as object);
  const kept = Array.isArray(value)
    ? value.filter((_, index) => !present || index !== key)
    : others
        .map(([name, item]) => [name, name === key ? besides(item, deeper, present) : item])
        .filter(([, item]) => item !== undefined);
  return kept.length === 0 ? undefined : Array.isArray(value) ? kept : Object.fromEntries(kept);
}

/** Runs an edit, and reads the result back: our entry is `wanted`, and all else is as it was. */
function checked(client: Client, config: Config, wanted: unknown, edit: () => string): string {
  const { editor, path, bom, text, entry } = config;
  try {
    const edited = edit();
    const [before, after] = [plain(editor, text), plain(editor, edited)];
    const same = isDeepStrictEqual(
      besides(before, path, entry !== undefined),
      besides(after, path, wanted !== undefined),
    );
    if (same && isDeepStrictEqual(slotIn(client, after).entry, wanted)) return bom + edited;
  } catch {
    // An editor that trips over an unusual file is the same outcome as one that gets it wrong.
  }
  throw new CannotEdit("sideEffect");
}

/** Sets only the values that differ, so that comments and spelling inside the entry stay too. */
function update(editor: Editor, text: string, path: Path, old: unknown, wanted: unknown): string {
  if (isDeepStrictEqual(old, wanted)) return text;
  if (!isObject(old) || !isObject(wanted)) return editor.set(text, path, wanted);
  return Object.keys(wanted).reduce(
    (edited, key) => update(editor, edited, [...path, key], old[key], wanted[key]),
    text,
  );
}

export function withEntry(client: Client, config: Config, launch: Launch): string {
  const { editor, text, path, layout, entry } = config;
  // The fields of a remote server's entry make no sense beside a command.
  const old = launchIn(config) ? (entry as JsonObject) : undefined;
  const wanted = entryFor(layout, launch, old ?? {});
  return checked(client, config, wanted, () => {
    if (old) return update(editor, text, path, old, wanted);
    const rest = entry === undefined ? text : editor.remove(text, path);
    const document = editor.parse(rest);
    const place = slotIn(client, document).path;
    const depth = place.findIndex((_, index) => valueAt(document, place.slice(0, index + 1)) == null) + 1;
    return editor.set(rest, place.slice(0, depth), nest(place.slice(depth), wanted));
  });
}

export function withoutEntry(client: Client, config: Config): string {
  const { editor, bom, text, path, entry } = config;
  return entry === undefined ? bom + text : checked(client, config, undefined, () => editor.remove(text, path));
}

/** A config that holds our entry alone, to paste from. */
export async function snippet(client: Client, launch: Launch): Promise<string> {
  return withEntry(client, await parseConfig(client, undefined), launch);
}
