import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/base/hash.ts";
import { loadSettings } from "../../src/base/settings.ts";
import { storeSettings } from "../../src/base/settings-store.ts";
import { nodeFiles } from "../../src/bridge/files.ts";
import { checkBridge } from "../../src/features/canvas/status.ts";
import { bridgePlugin } from "../../src/mock/bridge.ts";
import { restartThroughBridge } from "../../src/services/comfy/bridge.ts";
import { listingOf } from "../../src/tools/listing.ts";
import { loadTools } from "../../src/tools/registry.ts";
import { describeBridge } from "../../src/tools/wording/bridge.ts";
import { binary, command, easel, mockComfy, scratchEnv } from "../support/easel.ts";
import { describeIf } from "../support/needs.ts";
import { scratch } from "../support/scratch.ts";

const TOKEN = "a-token-for-the-bridge";
const CALLS = [
  ["get_workflow", { workflow_ref: "canvas:" }],
  ["workflow_run", { workflow_ref: "canvas:" }],
  ["edit_workflow", { workflow_ref: "canvas:", operations: [{ op: "arrange" }] }],
  ["canvas", { action: "tabs" }],
  ["canvas", { action: "screenshot" }],
  ["ask_user", { question: "Well?" }],
  ["logs", { source: "browser" }],
];

async function bridged(options, env = { COMFYUI_BRIDGE_TOKEN: TOKEN }) {
  const mock = await mockComfy({ plugins: [await bridgePlugin({ token: TOKEN, ...options })] });
  return { mock, ...(await easel(mock.url, env)) };
}

function comfyFolder(inner = "") {
  const root = join(scratch(), "Мой ComfyUI");
  mkdirSync(join(root, inner, "custom_nodes"), { recursive: true });
  return { root, node: join(root, inner, "custom_nodes/comfy-easel-bridge") };
}

async function expectNodeIn(folder, env) {
  for (const [name, bytes] of await nodeFiles()) expect(readFileSync(join(folder, name))).toEqual(Buffer.from(bytes));
  const { token_sha256 } = JSON.parse(readFileSync(join(folder, "bridge.json"), "utf8"));
  expect(token_sha256).toBe(sha256(loadSettings(env).COMFYUI_BRIDGE_TOKEN));
}

test("the two tools list in under 2,000 bytes", async () => {
  const canvasTools = (await loadTools()).filter(({ group }) => group === "canvas");
  expect(JSON.stringify(canvasTools.map(listingOf)).length).toBeLessThan(2000);
});

test.each(CALLS)("%s says whether the node, the token or a tab is missing", async (tool, args) => {
  const bare = await easel((await mockComfy()).url);
  expect((await bare.call(tool, args)).text).toMatch(/node is not installed.*install-bridge/);
  expect((await (await bridged({}, {})).call(tool, args)).text).toContain("refuses our token");
  expect((await (await bridged()).call(tool, args)).text).toContain("no browser tab");
});

test("an argument that the action would ignore is refused", async () => {
  const { call } = await bridged();
  expect((await call("canvas", { action: "close", workflow_ref: "server:a" })).text).toContain("not workflow_ref");
});

test("a bridge of another version is reported with the fix", async () => {
  expect(describeBridge(await checkBridge((await bridged({ version: "0.0.9" })).context))).toMatch(
    /older.*install-bridge/,
  );
  expect(describeBridge(await checkBridge((await bridged({ version: "99.0.0" })).context))).toContain(
    "Update comfy-easel",
  );
});

test("the bridge of the first release is told to update, whatever this release is numbered", async () => {
  const { context } = await bridged({ version: "0.1.0" });
  expect(describeBridge(await checkBridge(context))).toMatch(/older.*install-bridge.*restart ComfyUI.*reload/);
});

test("a token that was made after this server started is used", async () => {
  const { context } = await bridged({}, {});
  await storeSettings(context.settings.file, { COMFYUI_BRIDGE_TOKEN: TOKEN });
  expect((await checkBridge(context)).state).toBe("no_tab");
});

test("a restart goes through the bridge, where there is one", async () => {
  const { mock, context } = await bridged();
  const { queue } = mock;
  expect(await restartThroughBridge(context)).toBe(true);
  while (mock.queue === queue) await Bun.sleep(5);
  expect(await restartThroughBridge((await easel((await mockComfy()).url)).context)).toBe(false);
});

test("install-bridge writes the node and one lasting token; uninstall-bridge takes only the node", async () => {
  const { root, node } = comfyFolder("ComfyUI");
  const env = scratchEnv((await mockComfy()).url, { COMFYUI_ROOT: root });
  const first = await command(["install-bridge"], env);
  const token = loadSettings(env).COMFYUI_BRIDGE_TOKEN;
  expect([first.code, first.stdout.includes("Restart"), first.stdout.includes(token)]).toEqual([0, true, false]);
  writeFileSync(join(node, "web/from-an-older-version.js"), "");
  await command(["install-bridge"], env);
  expect(loadSettings(env).COMFYUI_BRIDGE_TOKEN).toBe(token);
  expect(existsSync(join(node, "web/from-an-older-version.js"))).toBe(false);
  await expectNodeIn(node, env);

  mkdirSync(join(node, "../other-pack"));
  expect((await command(["uninstall-bridge"], env)).code).toBe(0);
  expect(readdirSync(join(node, ".."))).toEqual(["other-pack"]);
});

test("a folder of that name that is not ours is left alone", async () => {
  const { root, node } = comfyFolder();
  mkdirSync(node);
  writeFileSync(join(node, "mine.py"), "");
  for (const name of ["install-bridge", "uninstall-bridge"])
    expect((await command([name, "--root", root], scratchEnv())).code).toBe(1);
  expect(readdirSync(node)).toEqual(["mine.py"]);
});

async function writesForCopying(program) {
  const env = scratchEnv(undefined, { DENO_DIR: scratch() });
  expect((await command(["install-bridge"], env, { program })).stderr).toContain("--out");
  await command(["install-bridge", "--out", "to copy"], env, { program });
  await expectNodeIn(join(env.MCP_WORKSPACE_DIR, "to copy/comfy-easel-bridge"), env);
}

test("--out writes the node for another machine", () => writesForCopying([binary()]));

describeIf(Bun.which("deno"), "Deno")("on Deno", () => {
  test("--out writes the same node", () =>
    writesForCopying(["deno", "run", "-A", join(import.meta.dir, "../../src/main.ts")]));
});
