// The text that A1111, Forge and Civitai keep in a picture: a prompt, a negative prompt, and one line of settings.
import { parseJson } from "../base/json.ts";

export interface Parameters {
  positive: string;
  negative: string;
  /** By name, such as `CFG scale`. Lists and objects are still JSON. */
  settings: Map<string, string>;
}

/** Far longer than any real one. */
const LONGEST_TEXT = 200_000;
/** With an empty negative prompt, Civitai leaves out the line break. */
const SETTINGS_LINE = /(?=Steps: )(?<=^[ \t]*|^Negative prompt: ?)Steps: [^,\n]*,.*/gm;
const PIECES = /"(?:[^"\\]|\\.)*"?|[^",[\]{}]+|./g;

/** At each comma that is outside quotes and brackets. */
function splitAtCommas(line: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const [piece] of line.matchAll(PIECES)) {
    if (piece === "[" || piece === "{") depth++;
    if (piece === "]" || piece === "}") depth = Math.max(0, depth - 1);
    if (piece === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += piece;
  }
  return parts;
}

function unquoted(value: string): string {
  try {
    return value.startsWith('"') ? String(parseJson(value)) : value;
  } catch {
    return value;
  }
}

/** A part with no name continues the value before it, so that `CFG scale: 4,5` is not taken for 4. */
function settingsIn(line: string): Map<string, string> {
  const entries: [string, string][] = [];
  for (const part of splitAtCommas(line)) {
    const [colon, last] = [part.indexOf(":"), entries.at(-1)];
    if (colon > 0) entries.push([part.slice(0, colon).trim(), part.slice(colon + 1)]);
    else if (last && part.trim()) last[1] += `,${part}`;
  }
  return new Map(entries.map(([name, value]) => [name, unquoted(value.trim())]));
}

/** Undefined for any other text. */
export function parseParameters(given: string): Parameters | undefined {
  if (given.length > LONGEST_TEXT) return undefined;
  // Text that is copied from a web page comes with no-break spaces.
  const text = given.replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
  const line = [...text.matchAll(SETTINGS_LINE)].at(-1);
  if (!line) return undefined;
  const [positive = "", ...negative] = text.slice(0, line.index).split(/^[ \t]*Negative prompt:/m);
  return { positive: positive.trim(), negative: negative.join("").trim(), settings: settingsIn(line[0]) };
}
