// What an interpreter holds, as it sees it itself. No package is imported, so a broken one cannot get in the way.
import { Refusal } from "../../../base/errors.ts";
import { quote } from "../../../base/text.ts";
import { lastLines, runProgram } from "../program.ts";

export interface Package {
  name: string;
  version: string;
  /** Where it came from, if not from a package index: `conda`, or an address or folder. */
  source?: string;
  /** It lies in a parent environment, which an install hides but never changes. */
  inherited?: boolean;
}

export type Packages = Map<string, Package>;

export interface Inventory {
  python: string;
  version: string;
  kind: "portable" | "venv" | "conda" | "system";
  /** The folders that packages and their programs are installed into. */
  site: string;
  scripts: string;
  packages: Packages;
}

export function isPortable(python: string): boolean {
  return /python_embedd?ed[\\/]/i.test(python);
}

/** The portable build's launchers pass `-s`, so packages in the user's own folder are not ComfyUI's. */
export function pythonCommand(python: string): string[] {
  return isPortable(python) ? [python, "-s"] : [python];
}

async function ask<T>(
  python: string,
  question: "describe" | "conflicts",
  signal?: AbortSignal,
  input?: string,
): Promise<T> {
  const { default: script } = await import("./environment.py", { with: { type: "bytes" } });
  const command = [...pythonCommand(python), "-c", new TextDecoder().decode(script), question];
  const { ok, stdout, stderr } = await runProgram(command, { signal, input });
  // A package may print as the interpreter starts.
  const answer = stdout.trim().split("\n").at(-1) ?? "";
  if (ok && /^[[{]/.test(answer)) return JSON.parse(answer);
  throw new Refusal("bad_setting", `${python} does not work as Python 3. Check COMFYUI_PYTHON.\n${lastLines(stderr)}`);
}

export async function readInventory(python: string, signal?: AbortSignal): Promise<Inventory> {
  const found = await ask<Omit<Inventory, "packages"> & { packages: Package[] }>(python, "describe", signal);
  const sorted = found.packages.sort((a, b) => (a.name < b.name ? -1 : 1));
  return { ...found, python, kind: isPortable(python) ? "portable" : found.kind, packages: byName(sorted) };
}

export function byName(packages: Package[]): Packages {
  return new Map(packages.map((each) => [each.name, each]));
}

export function canonicalName(name: string): string {
  return name.replace(/[-_.]+/g, "-").toLowerCase();
}

export interface Change {
  name: string;
  from?: string;
  to?: string;
}

export function changesBetween(before: Packages, after: Packages): Change[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .sort()
    .map((name) => ({ name, from: before.get(name)?.version, to: after.get(name)?.version }))
    .filter(({ from, to }) => from !== to);
}

export interface Conflict {
  name: string;
  needs: string;
}

/** Whose needs these changes would break: a package's, or ComfyUI's own in `core`. No installer considers them. */
export async function conflictsOf(
  changes: Change[],
  core: string[],
  python: string,
  signal?: AbortSignal,
): Promise<Conflict[]> {
  const moves = changes.filter(({ from, to }) => from && to).map(({ name, from, to }) => [name, [from, to]]);
  if (moves.length === 0) return [];
  const input = JSON.stringify([Object.fromEntries(moves), core]);
  const answer = await ask<Conflict[] | Conflict>(python, "conflicts", signal, input);
  if (Array.isArray(answer)) return answer;
  throw new Refusal(
    "unavailable",
    `Nothing was changed: whether ${answer.name} would still have ${quote(answer.needs)} is unknown, as ${python} has neither packaging nor pip to check with. Install packaging there first.`,
  );
}
