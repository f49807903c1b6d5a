// A ComfyUI folder with a real virtual environment, and a package index on loopback whose wheels are built on the spot.
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { easel } from "./easel.ts";
import { describeIf, QUICK, WINDOWS } from "./needs.ts";
import { mockRegistry, zipOf } from "./registry.ts";
import { later, pathsIn, scratch } from "./scratch.ts";

/** What a program prints, or nothing if it is absent or fails. */
function outputOf(program, ...args) {
  if (QUICK || !Bun.which(program)) return undefined;
  const { success, stdout } = Bun.spawnSync([program, ...args]);
  return success ? stdout.toString().trim() : undefined;
}

// Each is asked for its own path. What PATH gives may be a version manager's shim, which fails in the tests' bare PATH.
export const PYTHON = outputOf(WINDOWS ? "python" : "python3", "-c", "import ensurepip, sys; print(sys.executable)");
export function pathOfUv(uv) {
  const script = "import os; print(os.environ['UV'])";
  return PYTHON && outputOf(uv, "run", "--no-project", "--no-config", "--python", PYTHON, "python", "-c", script);
}
const UV = WINDOWS ? Bun.which("uv") : pathOfUv("uv");
const GIT = Bun.which("git");

export const describePython = describeIf(PYTHON, "python3 with venv");
export const describeInstallers = describeIf(
  PYTHON && UV && (GIT || process.env.EASEL_WINE),
  "python3 with venv, uv and git",
);

export async function run(...command) {
  const child = Bun.spawn(command, { env: process.env, stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  if (code) throw new Error(`${command.join(" ")} failed: ${stderr}`);
  return stdout.trim();
}

export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** Every file below a folder, with its content. */
export function filesIn(folder) {
  const paths = pathsIn(folder).sort();
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), "latin1")]));
}

/** The files of an installed package, which are also those of its wheel. */
export function distribution({ name, version, requires = [], files = {} }) {
  const module = name.replaceAll("-", "_");
  const info = `${module}-${version}.dist-info`;
  const needs = requires.map((each) => `Requires-Dist: ${each}\n`).join("");
  const all = {
    [`${module}/__init__.py`]: `__version__ = "${version}"\n`,
    ...files,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n${needs}\nAbout it.\n`,
    [`${info}/WHEEL`]: "Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
  };
  const record = Object.entries(all).map(
    ([path, text]) => `${path},sha256=${createHash("sha256").update(text).digest("base64url")},${text.length}\n`,
  );
  return { ...all, [`${info}/RECORD`]: `${record.join("")}${info}/RECORD,,\n` };
}

/** `wheels` is `[{name, version, requires?, files?, filename?, bytes?}]`, and may change later. */
export function packageIndex(wheels) {
  const requests = [];
  const nameOf = ({ name, version, filename }) =>
    filename ?? `${name.replaceAll("-", "_")}-${version}-py3-none-any.whl`;
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      const [, area, name] = decodeURIComponent(new URL(request.url).pathname).split("/");
      requests.push(name);
      const found = wheels.filter((wheel) => (area === "simple" ? wheel.name : nameOf(wheel)) === name);
      if (!found.length) return new Response(null, { status: 404 });
      if (area !== "simple") return new Response(found[0].bytes ?? zipOf(distribution(found[0])));
      const links = found.map((wheel) => `<a href="/files/${encodeURIComponent(nameOf(wheel))}">${nameOf(wheel)}</a>`);
      return new Response(`<!DOCTYPE html>${links.join("")}`, { headers: { "content-type": "text/html" } });
    },
  });
  later(() => server.stop(true));
  return { url: `${server.url.origin}/simple`, wheels, requests };
}

/** Replaces these variables in this process, and so in the programs that it starts, until the test ends. */
export function setEnv(values) {
  const before = Object.fromEntries(Object.keys(values).map((name) => [name, process.env[name]]));
  const put = (all) => {
    for (const [name, value] of Object.entries(all)) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  };
  put(values);
  later(() => put(before));
}

const template = {};

export async function makeVenv(folder, { pip = false } = {}) {
  if (pip) {
    // Adding pip takes seconds, so it is done once.
    template.withPip ??= Promise.resolve(scratch()).then((made) => run(PYTHON, "-m", "venv", made).then(() => made));
    cpSync(await template.withPip, folder, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  } else await run(PYTHON, "-m", "venv", "--without-pip", folder);
  if (WINDOWS) return { python: join(folder, "Scripts", "python.exe"), site: join(folder, "Lib", "site-packages") };
  const site = join(folder, "lib", readdirSync(join(folder, "lib"))[0], "site-packages");
  return { python: join(folder, "bin", "python"), site };
}

/** An address at which nothing listens. It is below the ports that systems hand out, so no other test is given it. */
export function freeUrl() {
  const port = 20_000 + Math.floor(Math.random() * 12_000);
  try {
    Bun.serve({ hostname: "127.0.0.1", port, fetch: () => new Response() }).stop(true);
    return `http://127.0.0.1:${port}`;
  } catch {
    return freeUrl();
  }
}

/** A PATH that has these programs and no installer besides. */
function pathWith(...programs) {
  const present = programs.filter(Boolean);
  if (WINDOWS) return [scratch(), ...present.map((program) => dirname(program))].join(delimiter);
  const folder = scratch();
  for (const program of present) symlinkSync(program, join(folder, basename(program)));
  return folder;
}

export const TORCH = { name: "torch", version: "2.9.0+cu130" };

/**
 * The product, set up for a ComfyUI folder whose name has spaces and Cyrillic. The person agrees to every plan,
 * which `plans` collects. `installed` and `wheels` are as for `packageIndex`, and `packs` as for `mockRegistry`.
 */
export async function localInstall(options = {}) {
  const { installer = "uv", installed = [TORCH], wheels = [], packs = [], url = freeUrl(), env, caller } = options;
  const root = join(scratch(), "Мой ComfyUI (1)");
  const nodes = join(root, "custom_nodes");
  mkdirSync(nodes, { recursive: true });
  const { python, site } = await makeVenv(join(root, "venv"), { pip: installer === "pip" });
  for (const each of installed) writeFiles(site, distribution(each));

  const [index, registry] = [packageIndex(wheels), mockRegistry(packs)];
  const inherited = Object.keys(process.env).filter((name) => /^(PIP|UV)_/.test(name));
  const forInstallers = {
    PATH: pathWith(installer === "uv" && UV, GIT),
    PIP_INDEX_URL: index.url,
    PIP_CONFIG_FILE: WINDOWS ? "nul" : "/dev/null",
    PIP_NO_CACHE_DIR: "1",
    UV_DEFAULT_INDEX: index.url,
    UV_NO_CONFIG: "1",
    UV_CACHE_DIR: scratch(),
    UV_LINK_MODE: "copy",
  };
  setEnv({ ...Object.fromEntries(inherited.map((name) => [name, undefined])), ...forInstallers });

  const plans = [];
  const approve = async (plan) => plans.push(plan) && "yes";
  const settings = { ...forInstallers, COMFYUI_ROOT: root, COMFYUI_REGISTRY_URL: registry.url, ...env };
  // A caller that ends with its call waits for as long as the work takes.
  const product = await easel(url, settings, { approve, oneShot: true, ...caller });
  /** The packages' and the packs' files, but for what differs between two installs of one wheel. */
  const snapshot = () => {
    const noise = /^(pip|setuptools|pkg_resources)\b|__pycache__|-info\/(RECORD|INSTALLER|REQUESTED)$/;
    const packages = Object.entries(filesIn(site)).filter(([path]) => !noise.test(path));
    return { packages: Object.fromEntries(packages), packs: filesIn(nodes) };
  };
  const versionOf = (name) => run(python, "-B", "-c", `import ${name}; print(${name}.__version__)`);
  /** Makes a mock report this folder and this interpreter as its own. */
  const runsFromHere = async (mock, version) => {
    const python_version = version ?? (await run(python, "-c", "import sys; print(sys.version)"));
    mock.faults.http.push(
      { path: "/internal/folder_paths", reply: 200, body: { custom_nodes: [nodes] } },
      { path: "/system_stats", reply: 200, body: { system: { python_version } } },
    );
  };
  return { ...product, runsFromHere, url, root, nodes, python, site, index, registry, plans, snapshot, versionOf };
}

/** A Registry pack with these releases: `{"1.0.0": {path: text}}`. */
export function published(id, releases) {
  const versions = Object.entries(releases).map(([version, files]) => ({
    version,
    files: { "__init__.py": `# ${version}\n`, ...files },
  }));
  return { id, versions };
}

/** A process that makes one call that the person agrees to, does its work itself, and then waits to be killed. */
export function spawnCall({ env }, tool, args) {
  const source = (path) => JSON.stringify(join(import.meta.dir, "../../src", path));
  const script = `
    const services = await require(${source("tools/services.ts")}).openServices(require(${source("base/settings.ts")}).loadSettings());
    const caller = { signal: new AbortController().signal, progress() {}, approve: async () => "yes", detachesWork: false };
    await require(${source("tools/invoke.ts")}).invoke(...${JSON.stringify([tool, args])}, { ...services, ...caller });
    console.log("done");
    await Bun.sleep(60_000);`;
  const child = Bun.spawn([process.execPath, "-e", script], { env, cwd: env.HOME });
  later(() => child.kill("SIGKILL"));
  return child;
}
