// Whether each node pack's nodes loaded. One that failed is absent from the catalogue; only the log says why.

import { stripVTControlCharacters } from "node:util";
import { Refusal } from "../../../base/errors.ts";
import type { Context } from "../../../services/context.ts";
import { nodePackFolderOf } from "../../../workflow/catalogue.ts";
import { ownLog } from "../process/log.ts";

export interface Health {
  /** Class names by node pack folder. Undefined while ComfyUI is down. */
  nodes?: Map<string, string[]>;
  /** By node pack folder, as of the last start that the log shows. */
  imports: Map<string, Import>;
}

export interface Import {
  error?: string;
  traceback?: string;
}

const SUMMARY = "Import times for custom nodes:";
const FAILURES = [
  /Cannot import (?<path>.+?) module for custom nodes: (?<error>.*)/,
  /Skip (?<path>.+?) module for custom nodes due to (?<error>.*)/,
  /Error while calling comfy_entrypoint in (?<path>.+?): (?<error>.*)/,
  /(?<error>Blocked by policy): (?<path>.+)/,
];

/** The catalogue names a single file without its ending. */
export function moduleOf(path: string): string {
  return (path.trim().split(/[\\/]/).at(-1) as string).replace(/\.py$/, "");
}

export function importsIn(log: string): Map<string, Import> {
  // A restart in place adds a second start-up to the same log.
  const starts = stripVTControlCharacters(log).split(SUMMARY);
  const imports = new Map<string, Import>();
  let traceback: string[] = [];
  for (const line of starts.slice(-2).join("").split(/\r?\n/)) {
    if (line.includes("Traceback (most recent call last)")) traceback = [];
    const failure = FAILURES.map((pattern) => pattern.exec(line)?.groups).find(Boolean);
    const [, failed, timed] = /\d\.\d seconds( \(IMPORT FAILED\))?: (.+)/.exec(line) ?? [];
    if (failure) {
      const shown = line.includes("Cannot import") ? traceback.join("\n") : undefined;
      imports.set(moduleOf(failure.path as string), { error: failure.error, traceback: shown });
    } else if (timed && !failed) imports.set(moduleOf(timed), {});
    else if (timed && !imports.get(moduleOf(timed))?.error) {
      imports.set(moduleOf(timed), { error: "the reason is no longer in the log" });
    } else if (!line.includes("<frozen importlib")) traceback = [...traceback.slice(-11), line];
  }
  return imports;
}

export async function readHealth(context: Context): Promise<Health> {
  const unlessDown = (error: unknown): undefined => {
    if (error instanceof Refusal) return undefined;
    throw error;
  };
  const [own, entries, catalogue] = await Promise.all([
    ownLog(context),
    context.comfy.logEntries().catch(unlessDown),
    context.comfy.loadedClasses().catch(unlessDown),
  ]);
  const log = own && (own.running || !catalogue) ? own.text : (entries ?? []).map(({ m }) => m).join("");
  const nodes = catalogue && new Map<string, string[]>();
  for (const [name, definition] of catalogue ?? []) {
    const nodePack = nodePackFolderOf(definition);
    if (nodePack) nodes?.set(nodePack, [...(nodes.get(nodePack) ?? []), name]);
  }
  return { nodes, imports: importsIn(log) };
}
