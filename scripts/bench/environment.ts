// Time to describe a local install: bun scripts/bench/environment.ts [packages] [packs]
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { openServices } from "../../src/context.ts";
import { loadSettings } from "../../src/settings.ts";
import { invoke } from "../../src/tools/invoke.ts";

const ROUNDS = 9;
const [packages = 300, packs = 60] = process.argv.slice(2).map(Number);
const root = mkdtempSync(join(tmpdir(), "comfy-easel-bench-"));

function write(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

execFileSync("python3", ["-m", "venv", "--without-pip", join(root, "venv")]);
const site = join(root, "venv/lib", readdirSync(join(root, "venv/lib"))[0] as string, "site-packages");
// Real metadata has a few dozen headers, and then the package's whole README.
const rest = `${"Classifier: Some :: Topic\n".repeat(40)}\n${"A line of the README.\n".repeat(500)}`;
for (let index = 0; index < packages; index++) {
  write(join(site, `lib${index}-1.0.dist-info/METADATA`), `Name: lib${index}\nVersion: 1.0\n${rest}`);
  write(join(site, `lib${index}-1.0.dist-info/INSTALLER`), "pip\n");
}
for (let index = 0; index < packs; index++) {
  write(join(root, `custom_nodes/pack${index}/pyproject.toml`), `[project]\nname = "pack${index}"\nversion = "1.0.0"`);
  write(join(root, `custom_nodes/pack${index}/.tracking`), "pyproject.toml");
}

const folders = { COMFYUI_ROOT: root, COMFYUI_STATE_DIR: join(root, "state"), COMFYUI_CONFIG_DIR: root };
const services = await openServices(loadSettings({ ...folders, MOCK: "true" }));
const caller = {
  signal: new AbortController().signal,
  oneShot: true,
  progress() {},
  approve: async () => "no" as const,
};
const calls = { environment: { action: "describe" }, env_checkpoint: { action: "create" } };
for (const [tool, args] of Object.entries(calls)) {
  const times: number[] = [];
  while (times.length < ROUNDS) {
    const start = performance.now();
    const reply = await invoke(tool, args, { ...services, ...caller });
    if (reply.isError) throw new Error(reply.text);
    times.push(Math.round(performance.now() - start));
  }
  const [first] = times;
  const median = times.sort((a, b) => a - b)[ROUNDS >> 1];
  console.log(`${args.action}: ${median} ms (first call ${first}), ${packages} packages and ${packs} packs`);
}
await services.close();
rmSync(root, { recursive: true });
