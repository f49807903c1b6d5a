// What an interpreter holds, as it sees it itself. No package is imported, so a broken one cannot get in the way.
import { Refusal } from "../../../base/errors.ts";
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

/** Reads headers alone: `importlib.metadata` also parses each package's whole README, which is ten times slower. */
const READ_DISTRIBUTIONS = String.raw`
import sys
sys.path[:] = [folder for folder in sys.path if folder]
import json, os, re, sysconfig

def headers(path):
    found = {}
    with open(path, encoding="utf-8", errors="replace") as file:
        for line in file:
            if line == "\n": break
            key, _, value = line.partition(":")
            found.setdefault(key, []).append(value.strip())
    return found

def canonical(name):
    return re.sub(r"[-_.]+", "-", name).lower()

def distributions():
    seen = set()
    for folder in filter(os.path.isdir, sys.path):
        for entry in sorted(os.listdir(folder)):
            if entry.startswith("~") or not entry.endswith((".dist-info", ".egg-info")): continue
            path = os.path.join(folder, entry)
            file = "METADATA" if entry.endswith(".dist-info") else "PKG-INFO"
            try:
                about = headers(os.path.join(path, file) if os.path.isdir(path) else path)
                name, version = canonical(about["Name"][0]), about["Version"][0]
            except (OSError, KeyError):
                continue
            if name not in seen:
                seen.add(name)
                yield name, version, path, about.get("Requires-Dist", [])
`;

const DESCRIBE = `${READ_DISTRIBUTIONS}
def read(*path):
    try:
        with open(os.path.join(*path), encoding="utf-8") as file: return file.read().strip()
    except (OSError, ValueError):
        return ""

def source(path):
    if read(path, "INSTALLER") == "conda": return "conda"
    try:
        return re.sub(r"//[^/]*@", "//", json.loads(read(path, "direct_url.json"))["url"])
    except (ValueError, KeyError):
        return None

paths = sysconfig.get_paths()
in_venv = sys.prefix != sys.base_prefix
real = lambda path: os.path.normcase(os.path.realpath(path))
own = {real(paths["purelib"]), real(paths["platlib"])}
packages = []
for name, version, path, _ in distributions():
    package = {"name": name, "version": version, "source": source(path)}
    package["inherited"] = in_venv and real(os.path.dirname(path)) not in own
    packages.append({key: value for key, value in package.items() if value})
kind = "venv" if in_venv else "conda" if os.path.isdir(os.path.join(sys.prefix, "conda-meta")) else "system"
about = {"version": sys.version.split()[0], "kind": kind, "site": paths["purelib"], "scripts": paths["scripts"]}
print(json.dumps(dict(about, packages=packages)))
`;

const FIND_CONFLICTS = `${READ_DISTRIBUTIONS}
try:
    from packaging.requirements import Requirement
except ImportError:
    try:
        from pip._vendor.packaging.requirements import Requirement
    except ImportError:
        print("[]")
        sys.exit()

(moves, core), conflicts = json.load(sys.stdin), []
for name, _, _, requires in [("ComfyUI", None, None, core), *distributions()]:
    for line in [] if name in moves else requires:
        try:
            need = Requirement(line)
            old, new = moves[canonical(need.name)]
            if need.marker and not need.marker.evaluate({"extra": ""}): continue
            if need.specifier.contains(old, True) and not need.specifier.contains(new, True):
                conflicts.append({"name": name, "needs": need.name + str(need.specifier)})
        except (KeyError, ValueError):
            pass
print(json.dumps(conflicts))
`;

export function isPortable(python: string): boolean {
  return /python_embedd?ed[\\/]/i.test(python);
}

/** The portable build's launchers pass `-s`, so packages in the user's own folder are not ComfyUI's. */
export function pythonCommand(python: string): string[] {
  return isPortable(python) ? [python, "-s"] : [python];
}

async function ask<T>(python: string, script: string, signal?: AbortSignal, input?: string): Promise<T> {
  const { ok, stdout, stderr } = await runProgram([...pythonCommand(python), "-c", script], { signal, input });
  // A package may print as the interpreter starts.
  const answer = stdout.trim().split("\n").at(-1) ?? "";
  if (ok && /^[[{]/.test(answer)) return JSON.parse(answer);
  throw new Refusal("uncoded", `${python} does not work as Python 3. Check COMFYUI_PYTHON.\n${lastLines(stderr)}`);
}

export async function readInventory(python: string, signal?: AbortSignal): Promise<Inventory> {
  const found = await ask<Omit<Inventory, "packages"> & { packages: Package[] }>(python, DESCRIBE, signal);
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
  return moves.length ? ask(python, FIND_CONFLICTS, signal, JSON.stringify([Object.fromEntries(moves), core])) : [];
}
