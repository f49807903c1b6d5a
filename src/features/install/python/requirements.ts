// A requirements file is a stranger's text. Only plain names with versions get through to an installer,
// so that it cannot choose where packages come from.

import { readFile, realpath } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { decodeLoosely } from "../../../base/decode.ts";
import { Refusal } from "../../../base/errors.ts";
import { ifPresent } from "../../../base/files.ts";
import { quote } from "../../../base/text.ts";
import { isInside } from "../../../services/workspace.ts";

export interface Requirements {
  wanted: string[];
  /** Installer options, addresses and paths. */
  leftOut: string[];
}

/** Gives the line to use in place of one, or nothing to skip it. */
export type Rewrite = (line: string) => string;

const MAX_LINE = 2000;
const VERSION = String.raw`(?:===?|[~!<>]=|[<>]) *[\w.*+!-]+`;
const PLAIN = new RegExp(
  String.raw`^([a-z\d][\w.-]*) *(?:\[[\w ,.-]*\] *)?(?:\(? *${VERSION}(?: *, *${VERSION})*[ ,]*\)? *)?(?:;[\w .'"<>=!~()*+,-]+)?$`,
  "i",
);
/** An installer reads such a name as a file on disk. */
const ARCHIVE = /\.(whl|zip|tar|tgz|tbz|txz|tlz|tar\.\w+)$/i;
const ELSEWHERE = /^[-.]|[/\\@]/;
const INCLUDE = /^(?:-r|--requirement)[ =]*(.+)$/;

/** `what` names the text in a refusal. */
export function parseRequirements(text: string, what: string, rewrite?: Rewrite): Requirements {
  const found: Requirements = { wanted: [], leftOut: [] };
  for (const raw of text.replace(/\\\r?\n/g, " ").split(/\r\n?|\n/)) {
    const [written = ""] = raw.replace(/\s+/g, " ").split(/(?:^| )#/);
    const code = rewrite?.(written.trim()) ?? written;
    const [requirement = "", ...options] = code.trim().split(/ (?=-)/);
    if (!requirement) continue;
    const name = requirement.length <= MAX_LINE ? PLAIN.exec(requirement)?.[1] : undefined;
    if (name && !ARCHIVE.test(name)) {
      found.wanted.push(requirement);
      found.leftOut.push(...options.filter((option) => !option.startsWith("--hash")));
    } else if (name || ELSEWHERE.test(requirement)) found.leftOut.push(code.trim());
    else {
      const cause = /[\0\uFFFD]/.test(raw) ? "is not UTF-8 text" : "is not a requirement such as numpy>=1.26";
      throw new Refusal("invalid_file", `In ${what}, ${quote(raw)} ${cause}.`);
    }
  }
  return found;
}

/** A node pack's `requirements.txt`, with the files inside the node pack that it includes. Undefined if it has none. */
export async function readRequirements(
  nodePack: string,
  id: string,
  rewrite?: Rewrite,
): Promise<Requirements | undefined> {
  const folder = await realpath(nodePack);
  const first = await ifPresent(realpath(join(folder, "requirements.txt")));
  if (!first) return undefined;
  const all: Requirements = { wanted: [], leftOut: [] };
  const files = new Set([first]);
  for (const file of files) {
    const { wanted, leftOut } = parseRequirements(
      decodeLoosely(await readFile(file)),
      `${relative(folder, file)} of ${id}`,
      rewrite,
    );
    all.wanted.push(...wanted);
    for (const line of leftOut) {
      const name = INCLUDE.exec(line)?.[1];
      const included = name && (await ifPresent(realpath(resolve(dirname(file), name))));
      if (included && isInside(folder, included)) files.add(included);
      else all.leftOut.push(line);
    }
  }
  return all;
}
