// Writes settings.env. src/base/settings.ts reads it.

import { Refusal } from "./errors.ts";
import { writeAtomic } from "./files.ts";
import { withLock } from "./lock.ts";
import { DEFAULT_SERVER } from "./server-names.ts";
import { parseSettingLine, type SettingName, variableOf } from "./settings.ts";
import { lineEndOf, readForEditing, splitBom } from "./text-file.ts";

/** An empty or undefined value unsets the setting. */
export type SettingChanges = Partial<Record<SettingName, string | undefined>>;

const NEW_FILE = "# comfy-easel settings, format 1. One NAME=value a line; the environment wins over this file.\n";

/** The plainest spelling that the reader gives back unchanged. */
function spell(name: string, value: string, prefix = "", comment = ""): string {
  const line = ["", '"', "'"]
    .map((quote) => `${prefix}${name}=${quote}${value}${quote}${comment}`)
    .find((candidate) => parseSettingLine(candidate)?.[1] === value);
  if (line) return line;
  throw new Refusal(
    "bad_setting",
    `${name} cannot be stored on one line of settings.env. Set it in the environment instead.`,
  );
}

/** The line with a new value, keeping its `export` and its trailing comment. */
function respell(line: string, name: string, value: string): string {
  const old = parseSettingLine(line)?.[1];
  const start = [...line.matchAll(/\s+#/g)].find(({ index }) => parseSettingLine(line.slice(0, index))?.[1] === old);
  const comment = start ? line.slice(start.index) : "";
  return value ? spell(name, value, line.slice(0, line.indexOf(name)), comment) : comment.trim();
}

function withSetting(text: string, name: string, value: string): string {
  let found = false;
  const edited = text.replace(/([^\r\n]+)(\r\n?|\n|$)/g, (whole, line: string, end: string) => {
    if (parseSettingLine(line)?.[0] !== name) return whole;
    found = true;
    const replacement = respell(line, name, value);
    return replacement && replacement + end;
  });
  if (found || !value) return edited;
  const end = lineEndOf(text);
  return text + (/[^\r\n]$/.test(text) ? end : "") + spell(name, value) + end;
}

/** Changes the named settings and no other line. The file is left readable by its owner alone. */
export function storeSettings(file: string, changes: SettingChanges, server = DEFAULT_SERVER): Promise<void> {
  // Two processes may each be storing a token.
  return withLock(file, async () => {
    const [bom, before] = splitBom((await readForEditing(file)) ?? NEW_FILE);
    const after = Object.entries(changes).reduce(
      (text, [name, value]) => withSetting(text, variableOf(name as SettingName, server), value ?? ""),
      before,
    );
    await writeAtomic(file, bom + after, { mode: 0o600 });
  });
}
