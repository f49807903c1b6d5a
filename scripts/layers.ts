// Checks that imports under src point down the tiers, and that no two folders import each other, however indirectly.
import { dirname, join, relative } from "node:path";

const TIERS = [
  ["main.ts"],
  ["cli", "mcp", "gallery"],
  ["tools"],
  ["features", "mock"],
  ["services"],
  ["bridge", "bundled"],
  ["workflow", "media"],
  ["base"],
];

const SOURCE = join(import.meta.dir, "../src");
const IMPORT = /(?:\bfrom |\bimport\(?\s*)"([^"]+)"/g;

function tierOf(file: string): number {
  const tier = TIERS.findIndex((names) => names.includes(file.split("/")[0] as string));
  if (tier < 0) throw new Error(`src/${file} is in no tier of scripts/layers.ts.`);
  return tier;
}

/** Each feature counts as a folder of its own. */
const folderOf = (file: string): string => file.split("/", file.startsWith("features/") ? 2 : 1).join("/");

const faults: string[] = [];
/** For each folder, the folders that it imports, each with one file that does. */
const uses = new Map<string, Map<string, string>>();

function check(file: string, text: string): void {
  const fault = (what: string): unknown => faults.push(`src/${file} ${what}.`);
  for (const [, path = ""] of text.matchAll(IMPORT)) {
    if (path.startsWith("@modelcontextprotocol/sdk") && !file.startsWith("mcp/"))
      fault("uses the MCP SDK outside mcp/");
    if (/^node:(fs|net|http|child_process)/.test(path) && file.startsWith("workflow/")) fault(`does I/O with ${path}`);
    const target = relative(SOURCE, join(SOURCE, dirname(file), path)).replaceAll("\\", "/");
    if (!path.startsWith(".") || target.startsWith("..") || folderOf(target) === folderOf(file)) continue;
    if (tierOf(target) < tierOf(file)) fault(`imports ${target}, which is above it`);
    else uses.set(folderOf(file), (uses.get(folderOf(file)) ?? new Map()).set(folderOf(target), file));
  }
  if (/\b(Bun|Deno)\.[a-zA-Z]/.test(text) && !file.startsWith("base/runtime/"))
    fault("names a runtime outside base/runtime/");
}

const visited = new Set<string>();

function findCycles(folder: string, path: string[]): void {
  if (path.includes(folder)) {
    const cycle = [...path.slice(path.indexOf(folder)), folder];
    const steps = cycle.slice(1).map((next, index) => `${uses.get(cycle[index] as string)?.get(next)} imports ${next}`);
    faults.push(`These folders import each other: ${steps.join(", ")}.`);
  } else if (!visited.has(folder)) {
    visited.add(folder);
    for (const next of uses.get(folder)?.keys() ?? []) findCycles(next, [...path, folder]);
  }
}

for await (const path of new Bun.Glob("**/*.{ts,tsx}").scan(SOURCE))
  check(path.replaceAll("\\", "/"), await Bun.file(join(SOURCE, path)).text());
for (const folder of uses.keys()) findCycles(folder, []);
for (const fault of faults) console.error(fault);
if (faults.length) process.exitCode = 1;
