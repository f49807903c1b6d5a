import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { requireSelfRestartIsSafe } from "../../src/features/install/process/supervisor.ts";
import { command, easel, mockComfy, scratchEnv } from "../support/easel.ts";
import { freeUrl, writeFiles } from "../support/install.ts";

const CLI_CONFIG = { win32: "AppData/Local", darwin: "Library/Application Support" }[process.platform] ?? ".config";

/** Each program's folder for ComfyUI, and the files by which it is known. */
const LAYOUTS = {
  "Comfy Desktop": [
    "Installs/a/ComfyUI",
    () => ({ "Installs/a/ComfyUI/.comfy_environment": "local-desktop2-standalone\n" }),
  ],
  "Stability Matrix": ["Data/Packages/ComfyUI", () => ({ "Data/settings.json": '{"InstalledPackages": []}' })],
  "comfy-cli": [
    "comfy/ComfyUI",
    (root) => ({ [`${CLI_CONFIG}/comfy-cli/config.ini`]: `[DEFAULT]\r\ndefault_workspace = ${root}\r\n` }),
  ],
};

function installed(name) {
  const [folder, marks] = LAYOUTS[name];
  const env = scratchEnv(freeUrl());
  const root = join(env.HOME, folder);
  writeFiles(root, { "main.py": "", "custom_nodes/a.py": "" });
  writeFiles(env.HOME, marks(root));
  return { root, env: { ...env, COMFYUI_ROOT: root } };
}

test.each(Object.keys(LAYOUTS))("a ComfyUI of %s is started only with a launch script", async (name) => {
  const { root, env } = installed(name);
  const start = async (more) => (await command(["call", "process", "action=start"], { ...env, ...more })).stderr;
  expect(await start()).toContain(`belongs to ${name}`);
  expect(existsSync(join(env.COMFYUI_STATE_DIR, "v1/processes"))).toBe(false);
  expect(await start({ COMFYUI_LAUNCH_SCRIPT: join(root, "main.py") })).toContain("Set COMFYUI_PYTHON");
});

test.each([
  ["Stability Matrix", "win32", "not_allowed"],
  ["Stability Matrix", "linux", undefined],
  ["Comfy Desktop", "win32", undefined],
])("asking a ComfyUI of %s to restart on %s is refused as %p", async (name, platform, code) => {
  const mock = await mockComfy();
  const body = { custom_nodes: [join(installed(name).root, "custom_nodes")] };
  mock.faults.http.push({ path: "/internal/folder_paths", reply: 200, body });
  const { context } = await easel(mock.url);
  expect(await requireSelfRestartIsSafe(context, platform).catch((error) => error.code)).toBe(code);
});
