// TOML. Whole tables are added and removed here, since the library writes them inline and takes comments away with them.
import { parse, patch, stringify, TomlDocument } from "@decimalturn/toml-patch";
import { isObject, type JsonObject } from "../../../base/json.ts";
import { lineEndOf } from "../../../base/text-file.ts";
import { cutLines, type Editor, nest, type Path, splice, valueAt } from "./editor.ts";

/** Codex's parser may be TOML 1.0, where an inline table has one line and no trailing comma. */
const TOML_1_0 = { trailingComma: false, multilineTable: false } as const;

function patched(text: string, path: Path, change: (parent: JsonObject, key: string) => void): string {
  const root = parse(text);
  change(valueAt(root, path.slice(0, -1)) as JsonObject, String(path.at(-1)));
  return patch(text, root, TOML_1_0);
}

/** `[a.b]` and its lines, for a value such as `{b: {x: 1}}` at `a`. */
function table(path: Path, value: JsonObject): string {
  const [[key, only] = [], ...others] = Object.entries(value);
  if (key && isObject(only) && others.length === 0) return table([...path, key], only);
  const inline = stringify(nest(["table"], value), { ...TOML_1_0, inlineTableStart: 1 });
  return inline.replace("[table]", `[${path.join(".")}]`).trimEnd();
}

function isValid(text: string): boolean {
  try {
    return Boolean(parse(text));
  } catch {
    return false;
  }
}

function set(text: string, path: Path, value: unknown): string {
  if (isObject(value)) {
    const newLine = lineEndOf(text);
    const lines = table(path, value).replaceAll("\n", newLine);
    const end = text.replace(/\r?\n$/, "").length;
    const appended = text ? splice(text, end, end, newLine + newLine + lines) : lines + newLine;
    // A table that was written inline cannot be extended by a header.
    if (isValid(appended)) return appended;
  }
  return patched(text, path, (parent, key) => {
    parent[key] = value;
  });
}

function withoutTables(text: string, path: Path): string {
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  return new TomlDocument(text).cst.reduceRight((rest, block) => {
    if (!("items" in block) || !path.every((key, depth) => block.key.item.value[depth] === key)) return rest;
    // Comments after the last value are about whatever comes next.
    const last = block.items.findLast((item) => item.type !== "Comment") ?? block.key;
    const [above, header] = [lineStarts[block.loc.start.line - 2], lineStarts[block.loc.start.line - 1] as number];
    const from = above !== undefined && !text.slice(above, header).trim() ? above : header;
    return cutLines(rest, from, lineStarts[last.loc.end.line - 1] as number);
  }, text);
}

function remove(text: string, path: Path): string {
  const rest = withoutTables(text, path);
  return valueAt(parse(rest), path) === undefined ? rest : patched(rest, path, (parent, key) => delete parent[key]);
}

export const toml: Editor = { parse: (text) => parse(text), set, remove };
