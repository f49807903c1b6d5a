import { expect, test } from "bun:test";
import { snippet } from "../../src/features/clients/merge.ts";
import { CLIENT_IDS, CLIENTS } from "../../src/features/clients/table.ts";
import { KEYS, scratchHome } from "../support/home.ts";
import { testUnlessWine } from "../support/needs.ts";

const CURSOR = ".cursor/mcp.json";
const CODEX = ".codex/config.toml";
const FILES = {
  [CURSOR]:
    '{\n  "mcpServers": {\n    "other": {\n      "command": "x",\n      "env": { "KEY": "hunter2" }\n    }\n  }\n}\n',
  [CODEX]: '# mine\nmodel = "x"\n',
};
const FOREIGN = '{"mcpServers": {"comfyui": {"command": "npx", "args": ["another-server"], "env": {"A": "1"}}}}';

const plain = { command: "/c", args: ["serve"] };
const stdio = { type: "stdio", ...plain };
const local = { mcp: { comfyui: { type: "local", command: ["/c", "serve"], enabled: true, timeout: 3_600_000 } } };
const usual = (comfyui) => ({ mcpServers: { comfyui } });

const SHAPES = {
  "claude-code": usual({ ...stdio, timeout: 3_600_000 }),
  "claude-desktop": usual(plain),
  cursor: usual(stdio),
  vscode: { servers: { comfyui: stdio } },
  windsurf: usual(plain),
  zed: { context_servers: { comfyui: { ...plain, timeout: 600 } } },
  cline: usual({ ...plain, timeout: 3600 }),
  kilo: local,
  opencode: local,
  "lm-studio": usual(plain),
  "cherry-studio": usual({ ...plain, timeout: 3600 }),
  mimo: local,
  openclaw: { mcp: { servers: { comfyui: { ...plain, requestTimeoutMs: 3_600_000 } } } },
  hermes: { mcp_servers: { comfyui: { ...plain, timeout: 3600 } } },
  codex: { mcp_servers: { comfyui: { ...plain, tool_timeout_sec: 3600 } } },
  "llama-cpp": usual({ ...plain, timeout_ms: 3_600_000 }),
  gemini: usual({ ...plain, timeout: 3_600_000 }),
  goose: {
    extensions: {
      comfyui: { type: "stdio", name: "comfyui", cmd: "/c", args: ["serve"], enabled: true, timeout: 3600 },
    },
  },
  continue: {
    name: "ComfyUI",
    version: "1.0.0",
    schema: "v1",
    mcpServers: [{ name: "comfyui", ...plain, connectionTimeout: 3_600_000 }],
  },
};

test.each(CLIENT_IDS)("%s gets its own shape and time-out", async (id) => {
  const parse = { toml: Bun.TOML.parse, yaml: Bun.YAML.parse }[CLIENTS[id].format] ?? JSON.parse;
  expect(parse(await snippet(CLIENTS[id], { ...plain, env: {} }))).toEqual(SHAPES[id]);
});

test("the installed clients are connected, and --remove gives their files back", async () => {
  const home = scratchHome(FILES);
  const added = await home.run(["configure-clients", "--yes"], { env: { HF_TOKEN: "hf_secret" } });
  expect(added.code).toBe(0);
  const { command, env } = Bun.TOML.parse(home.read(CODEX)).mcp_servers.comfyui;
  expect([command, env]).toEqual([process.execPath, { COMFYUI_CONFIG_DIR: home.path("settings") }]);
  expect(JSON.parse(home.read(CURSOR)).mcpServers.comfyui.args.at(-1)).toBe("serve");
  expect(home.read(".gemini/settings.json")).toBeUndefined();
  expect(await Bun.file(/kept as (.*)/.exec(added.stdout)[1]).text()).toBe(FILES[CURSOR]);

  await home.run(["configure-clients", "--remove", "--yes"]);
  expect([home.read(CURSOR), home.read(CODEX)]).toEqual(Object.values(FILES));
});

test("all nineteen can be named at once", async () => {
  const home = scratchHome();
  const args = ["configure-clients", ...CLIENT_IDS.flatMap((id) => ["--client", id])];
  const first = await home.run(args);
  const link = new URL(/cherrystudio:\S+/.exec(first.stdout)[0]);
  expect(JSON.parse(atob(link.searchParams.get("servers"))).mcpServers.comfyui.command).toBe(process.execPath);
  expect([first.code, (await home.run(args)).stdout.match(/already connected/g).length]).toEqual([0, 17]);
});

test("nothing is written by --dry-run, by --print, or without consent", async () => {
  const home = scratchHome(FILES);
  const diff = await home.run(["configure-clients", "--dry-run"]);
  expect(diff.stdout).toContain("\n+[mcp_servers.comfyui]\n");
  expect(diff.stdout).not.toContain("hunter2");
  const printed = await home.run(["configure-clients", "--print", "--client", "cursor"]);
  expect(Object.keys(JSON.parse(printed.stdout).mcpServers)).toEqual(["comfyui"]);
  expect(await home.run(["configure-clients"])).toMatchObject({ code: 1, stderr: expect.stringContaining("--yes") });
  expect([home.read(CURSOR), home.read(CODEX)]).toEqual(Object.values(FILES));
});

test("a broken file is left alone with the entry to paste, and the others are still done", async () => {
  const home = scratchHome({ ...FILES, [CURSOR]: '{\n"a": ' });
  const { code, stdout } = await home.run(["configure-clients", "--yes"]);
  expect([code, home.read(CURSOR)]).toEqual([1, '{\n"a": ']);
  expect(stdout).toMatch(/cannot be parsed \(.* line 2\)[\s\S]*"comfyui": \{/);
  expect(home.read(CODEX)).toContain("comfyui");
});

test("another server that has our name is replaced only when its client is named", async () => {
  const home = scratchHome({ [CURSOR]: FOREIGN });
  expect((await home.run(["configure-clients", "--yes"])).code).toBe(1);
  await home.run(["configure-clients", "--remove", "--client", "cursor", "--yes"]);
  expect(home.read(CURSOR)).toBe(FOREIGN);
  await home.run(["configure-clients", "--client", "cursor", "--yes"]);
  expect(JSON.parse(home.read(CURSOR)).mcpServers.comfyui).toMatchObject({
    command: process.execPath,
    env: { A: "1" },
  });
});

test("project scope writes in the working directory, for clients that have one", async () => {
  const home = scratchHome();
  const { code, stdout } = await home.run(["configure-clients", "--scope", "project", "--client", "vscode", "goose"]);
  expect(JSON.parse(home.read("project/.vscode/mcp.json")).servers).toHaveProperty("comfyui");
  expect([code, stdout]).toEqual([1, expect.stringContaining("Goose: has no config for a project")]);
});

testUnlessWine("terminal")("in a terminal, clients are picked and a replacement is asked for", async () => {
  const home = scratchHome({ ...FILES, ".gemini/settings.json": FOREIGN });
  const { code } = await home.converse(
    ["configure-clients"],
    [
      ["Which clients", KEYS.space, KEYS.enter],
      ["Replace it?", KEYS.enter],
    ],
  );
  expect([code, home.read(CURSOR), home.read(".gemini/settings.json")]).toEqual([0, FILES[CURSOR], FOREIGN]);
  expect(home.read(CODEX)).toContain("comfyui");
});
