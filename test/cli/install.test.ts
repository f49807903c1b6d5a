import { expect, test } from "bun:test";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { binary, connect, mockComfy } from "../support/easel.ts";
import { KEYS, scratchHome, standInComfy } from "../support/home.ts";
import { testUnlessWine } from "../support/needs.ts";
import { pathsIn, scratch } from "../support/scratch.ts";

const CURSOR = ".cursor/mcp.json";

function downloaded(files) {
  const download = join(scratch(), "download.exe");
  copyFileSync(binary(), download);
  return { download, home: scratchHome(files, [download]) };
}

test("the binary alone installs itself, and a client started from its config makes a picture", async () => {
  const mock = await mockComfy();
  const { download, home } = downloaded({ [CURSOR]: "{}" });
  expect(await home.run(["install", "--yes", "--ports", new URL(mock.url).port])).toMatchObject({ code: 0 });
  rmSync(download);

  const { command, args, env } = JSON.parse(home.read(CURSOR)).mcpServers.comfyui;
  expect(args).toEqual(["serve"]);
  const { COMFYUI_CONFIG_DIR: _, ...bare } = home.env;
  const { call } = await connect({ ...bare, ...env }, { program: [command], cwd: home.path("project") });
  const reply = await call("workflow_run", {
    workflow_ref: "server:workflows/text-to-image.json",
    overrides: { positive_prompt: "a red fox", width: 96, height: 64 },
  });
  expect(reply).toMatchObject({ images: [{ type: "image" }] });
  const outputs = home.path("project/comfyui");
  const png = readFileSync(
    join(
      outputs,
      pathsIn(outputs).find((name) => name.endsWith(".png")),
    ),
  );
  expect([png.readUInt32BE(16), png.readUInt32BE(20), png.includes("a red fox")]).toEqual([96, 64, true]);
});

test("a ComfyUI on this machine gets the bridge, unless it is declined", async () => {
  const home = scratchHome({ [CURSOR]: "{}", "Comfy/custom_nodes/other.py": "" });
  using comfy = standInComfy({ root: home.path("Comfy") });
  const args = ["install", "--yes", "--ports", comfy.port];
  const nodes = () => readdirSync(home.path("Comfy/custom_nodes")).sort();
  expect([(await home.run([...args, "--no-bridge"])).code, nodes()]).toEqual([0, ["other.py"]]);

  expect(await home.run(args)).toMatchObject({ code: 0, stdout: expect.stringContaining("Restart ComfyUI") });
  const { token_sha256 } = JSON.parse(home.read("Comfy/custom_nodes/comfy-easel-bridge/bridge.json"));
  expect(token_sha256).toBe(Bun.SHA256.hash(home.settings().COMFYUI_BRIDGE_TOKEN, "hex"));
  expect((await home.run(["doctor"])).stdout).toContain("ComfyUI has not loaded it");

  expect([(await home.run(["uninstall-bridge"])).code, nodes()]).toEqual([0, ["other.py"]]);
});

test("a bridge that cannot be written does not cost the clients their entry", async () => {
  const home = scratchHome({ [CURSOR]: "{}", "Comfy/custom_nodes/comfy-easel-bridge/mine.py": "" });
  using comfy = standInComfy({ root: home.path("Comfy") });
  const { code, stdout } = await home.run(["install", "--yes", "--ports", comfy.port]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/left alone[\s\S]*Some steps need your hand/)]);
  expect(JSON.parse(home.read(CURSOR)).mcpServers).toHaveProperty("comfyui");
});

test("installing again replaces a copy that a client is running", async () => {
  const mock = await mockComfy();
  const { home } = downloaded({ [CURSOR]: "{}" });
  const args = ["install", "--yes", "--url", mock.url, "--dir", home.path("my bin")];
  await home.run(args);
  const config = home.read(CURSOR);
  const { call } = await connect(home.env, { program: [JSON.parse(config).mcpServers.comfyui.command] });
  expect([(await home.run(args)).code, home.read(CURSOR)]).toEqual([0, config]);
  expect((await call("status")).text).toContain(mock.url);
});

test("without a terminal or --yes nothing is done", async () => {
  const mock = await mockComfy();
  const home = scratchHome({ [CURSOR]: "{}" }, [binary()]);
  mkdirSync(home.path("bin"));
  const { code } = await home.run(["install", "--url", mock.url, "--dir", home.path("bin")]);
  expect([code, home.read(CURSOR), readdirSync(home.path("bin"))]).toEqual([1, "{}", []]);
});

testUnlessWine("terminal")("in a terminal, Enter at each question is enough", async () => {
  const { home } = downloaded({ [CURSOR]: "{}", "Comfy/custom_nodes/other.py": "" });
  using comfy = standInComfy({ root: home.path("Comfy") });
  const { port } = comfy;
  const questions = [
    "ComfyUI's address",
    "ComfyUI's folder",
    "Dollars",
    "install node packs",
    "Anything else",
    "Which clients",
    "Add the canvas bridge",
  ];
  const { code } = await home.converse(
    ["install", "--ports", port],
    questions.map((text) => [text, KEYS.enter]),
  );
  expect([code, home.settings().COMFYUI_SERVER_URL]).toEqual([0, `http://localhost:${port}`]);
  expect(JSON.parse(home.read(CURSOR)).mcpServers.comfyui.command).toBe(home.path(".local/bin/comfy-easel"));
  expect(home.read("Comfy/custom_nodes/comfy-easel-bridge/bridge.json")).toBeString();
});
