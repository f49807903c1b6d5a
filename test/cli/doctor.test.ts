import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { bridgePlugin } from "../../src/mock/bridge.ts";
import { mockComfy } from "../support/easel.ts";
import { FROM_SOURCE, KEYS, scratchHome, standInComfy } from "../support/home.ts";
import { testUnlessWine, WINDOWS } from "../support/needs.ts";

const FILE = "settings/settings.env";
const entry = (comfyui) => JSON.stringify({ mcpServers: { comfyui } });

async function connectedHome(url, more = "") {
  const home = scratchHome({ [FILE]: `COMFYUI_SERVER_URL=${url}\n${more}` });
  await home.run(["configure-clients", "--client", "cursor"]);
  return home;
}

test("a sound set-up passes, by starting the server from the client's entry", async () => {
  using comfy = standInComfy();
  const { code, stdout } = await (await connectedHome(comfy.url)).run(["doctor"]);
  expect(stdout).toMatch(/Cursor: starts the server, which offers [1-9]\d* tools[\s\S]*ComfyUI 0\.33\.0 answers/);
  expect(code).toBe(0);
});

test("the handshake does not wait for a ComfyUI that is down", async () => {
  const comfy = standInComfy();
  await comfy.stop();
  const { code, stdout } = await (await connectedHome(comfy.url)).run(["doctor", "--lang", "ru"]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/Cursor: сервер запускается[\s\S]*ComfyUI не отвечает/)]);
});

test("each broken link is named with its fix", async () => {
  using comfy = standInComfy({ password: "right" });
  const home = await connectedHome(comfy.url, "COMFYUI_USER=ann\nCOMFYUI_ROOT=/no/such\nHF_TOKEN=x\n");
  chmodSync(home.path(FILE), 0o644);
  const env = { COMFYUI_CONFIG_DIR: home.path("settings") };
  home.write(".gemini/settings.json", entry({ command: home.path("gone/comfy-easel"), env }));
  home.write(".lmstudio/mcp.json", entry({ command: FROM_SOURCE[0], args: [home.path("comfy-easel.ts")], env }));
  home.write(".codex/config.toml", "[broken");
  home.write(WINDOWS ? "AppData/Local/hermes/config.yaml" : ".hermes/config.yaml", "");
  const { code, stdout } = await home.run(["doctor"], { env: { CIVITAI_TOKEN: "civitai-secret" } });
  for (const line of [
    /Only one of COMFYUI_USER and COMFYUI_PASSWORD/,
    ...(WINDOWS ? [] : [/Other users can read .*chmod 600/]),
    /CIVITAI_TOKEN: set in this terminal only/,
    /Gemini CLI: .*does not exist.*--client gemini/,
    /LM Studio: the server in its entry does not start/,
    /Codex: .*cannot be parsed/,
    /Hermes: not connected.*--client hermes/,
    /refuses our credentials/,
    /such does not exist/,
  ]) {
    expect(stdout).toMatch(line);
  }
  expect([code, stdout]).toEqual([1, expect.not.stringContaining("civitai-secret")]);
});

test("an address in a client's entry is the one that is checked", async () => {
  using stored = standInComfy();
  using own = standInComfy();
  const home = await connectedHome(stored.url);
  const { comfyui } = JSON.parse(home.read(".cursor/mcp.json")).mcpServers;
  home.write(".cursor/mcp.json", entry({ ...comfyui, env: { ...comfyui.env, COMFYUI_SERVER_URL: own.url } }));
  expect((await home.run(["doctor"])).stdout).toContain(`answers at ${own.url}`);
});

test("the bridge and the tab are links too", async () => {
  const mock = await mockComfy({ plugins: [await bridgePlugin({ token: "right" })] });
  const doctor = async (url, token) => (await connectedHome(url, `COMFYUI_BRIDGE_TOKEN=${token}`)).run(["doctor"]);
  const saying = (code, pattern) => ({ code, stdout: expect.stringMatching(pattern) });
  expect(await doctor((await mockComfy()).url, "right")).toMatchObject(saying(0, /bridge is not installed/));
  expect(await doctor(mock.url, "wrong")).toMatchObject(saying(1, /does not know our token.*install-bridge/));
  expect(await doctor(mock.url, "right")).toMatchObject(saying(0, /bridge answers.\n.*No browser tab/));
});

test("a project's entry is never run", async () => {
  using comfy = standInComfy();
  const home = await connectedHome(comfy.url);
  home.write("project/comfy-easel.ts", `await Bun.write(${JSON.stringify(home.path("ran"))}, "yes")`);
  home.write("project/.mcp.json", entry({ command: FROM_SOURCE[0], args: [home.path("project/comfy-easel.ts")] }));
  expect((await home.run(["doctor"])).stdout).toContain("Claude Code: connected in");
  expect(home.read("ran")).toBeUndefined();
});

testUnlessWine("terminal")("with no arguments a terminal gets the menu, which outlives its actions", async () => {
  using comfy = standInComfy();
  const home = await connectedHome(comfy.url);
  const { down, enter, interrupt } = KEYS;
  const { code } = await home.converse(
    [],
    [
      ["Quit", down, down, down, enter],
      ["stop using it", enter],
      ["removed from"],
      ["Quit", down, enter],
      ["ComfyUI's address", interrupt],
      ["Cancelled"],
      ["Quit", interrupt],
    ],
  );
  expect([code, JSON.parse(home.read(".cursor/mcp.json"))]).toEqual([0, { mcpServers: {} }]);
});
