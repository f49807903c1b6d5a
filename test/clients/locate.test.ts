import { expect, test } from "bun:test";
import { lastingPath } from "../../src/cli/install.ts";
import { configFile, isInstalled } from "../../src/features/clients/locate.ts";
import { CLIENT_IDS, CLIENTS } from "../../src/features/clients/table.ts";

const HOMES = { linux: "/home/u", darwin: "/Users/u", win32: "C:\\Users\\u" };

/** A machine that holds these files, their folders and nothing else. `~` is its home. */
function machine(platform, files = [], env = {}) {
  const separator = platform === "win32" ? "\\" : "/";
  const spell = (path) => path.replace("~", HOMES[platform]).replaceAll("/", separator);
  const paths = files.map(spell);
  const under = (folder) => paths.filter((path) => path.startsWith(spell(folder) + separator));
  return {
    platform,
    home: HOMES[platform],
    cwd: spell("~/project"),
    env,
    spell,
    exists: (path) => path === HOMES[platform] || paths.includes(path) || under(path).length > 0,
    list: (folder) => under(folder).map((path) => path.slice(folder.length + 1).split(separator)[0]),
  };
}

const MAC = "~/Library/Application Support";
const ROAMING = "~/AppData/Roaming";

/** Linux, then macOS and Windows where they differ from it. */
const USER_FILES = {
  "claude-code": ["~/.claude.json"],
  "claude-desktop": ["~/.config", MAC, ROAMING].map((base) => `${base}/Claude/claude_desktop_config.json`),
  cursor: ["~/.cursor/mcp.json"],
  vscode: ["~/.config", MAC, ROAMING].map((base) => `${base}/Code/User/mcp.json`),
  windsurf: ["~/.config/devin/mcp_config.json", undefined, `${ROAMING}/devin/mcp_config.json`],
  zed: ["~/.config/zed/settings.json", undefined, `${ROAMING}/Zed/settings.json`],
  cline: ["~/.cline/data/settings/cline_mcp_settings.json"],
  kilo: ["~/.config/kilo/kilo.jsonc"],
  opencode: ["~/.config/opencode/opencode.json"],
  "lm-studio": ["~/.lmstudio/mcp.json"],
  "cherry-studio": [],
  mimo: ["~/.config/mimocode/mimocode.jsonc"],
  openclaw: ["~/.openclaw/openclaw.json"],
  hermes: ["~/.hermes/config.yaml", undefined, "~/AppData/Local/hermes/config.yaml"],
  codex: ["~/.codex/config.toml"],
  "llama-cpp": [],
  gemini: ["~/.gemini/settings.json"],
  goose: ["~/.config/goose/config.yaml", undefined, `${ROAMING}/Block/goose/config/config.yaml`],
  continue: ["~/.continue/mcpServers/comfyui.yaml"],
};

test.each(Object.keys(HOMES).map((platform, index) => [platform, index]))("on %s", (platform, index) => {
  expect(CLIENT_IDS).toEqual(Object.keys(USER_FILES));
  for (const [id, files] of Object.entries(USER_FILES)) {
    const file = files[index] ?? files[0];
    const bare = machine(platform);
    expect([id, configFile(CLIENTS[id], "user", bare)]).toEqual([id, file && bare.spell(file)]);
    const detected = CLIENT_IDS.filter((other) => isInstalled(CLIENTS[other], machine(platform, file ? [file] : [])));
    expect(detected).toEqual(file ? [id] : []);
  }
});

const STORE = "~/AppData/Local/Packages/Claude_x1/LocalCache/Roaming/Claude";

test.each([
  [
    "claude-desktop",
    "win32",
    [`${ROAMING}/Claude/claude_desktop_config.json`, `${STORE}/a`],
    {},
    `${STORE}/claude_desktop_config.json`,
  ],
  ["vscode", "win32", [], { APPDATA: "D:\\Data" }, "D:/Data/Code/User/mcp.json"],
  ["zed", "darwin", [], { XDG_CONFIG_HOME: "/x" }, "~/.config/zed/settings.json"],
  ["zed", "linux", [], { XDG_CONFIG_HOME: "/x" }, "/x/zed/settings.json"],
  ["claude-code", "linux", [], { CLAUDE_CONFIG_DIR: "/x" }, "/x/.claude.json"],
  ["codex", "linux", [], { CODEX_HOME: "/x" }, "/x/config.toml"],
  ["cline", "linux", [], { CLINE_DIR: "/x" }, "/x/data/settings/cline_mcp_settings.json"],
  ["llama-cpp", "linux", [], { LLAMA_ARG_MCP_SERVERS_CONFIG: "/x.json" }, "/x.json"],
  ["opencode", "linux", ["~/.config/opencode/opencode.jsonc"], {}, "~/.config/opencode/opencode.jsonc"],
  ["lm-studio", "linux", ["~/.cache/lm-studio/a"], {}, "~/.cache/lm-studio/mcp.json"],
  ["windsurf", "linux", ["~/.codeium/windsurf/a"], {}, "~/.codeium/windsurf/mcp_config.json"],
  [
    "windsurf",
    "linux",
    ["~/.codeium/windsurf/mcp_config.json", "~/.config/devin/a"],
    {},
    "~/.config/devin/mcp_config.json",
  ],
])("%s on %s with %j and %j", (id, platform, files, env, expected) => {
  const host = machine(platform, files, env);
  expect(configFile(CLIENTS[id], "user", host)).toBe(host.spell(expected));
});

test("a project's existing file is preferred to a new one", () => {
  const host = machine("win32", ["~/project/.opencode/opencode.jsonc"]);
  expect(configFile(CLIENTS.opencode, "project", host)).toBe("C:\\Users\\u\\project\\.opencode\\opencode.jsonc");
  expect(configFile(CLIENTS.vscode, "project", host)).toBe("C:\\Users\\u\\project\\.vscode\\mcp.json");
});

test("a client that was installed but never run is found on PATH", () => {
  expect(isInstalled(CLIENTS.codex, machine("win32", ["C:/npm/codex.cmd"], { PATH: "C:\\a;C:\\npm" }))).toBe(true);
});

test("the program's lasting place", () => {
  expect(Object.keys(HOMES).map((platform) => lastingPath(machine(platform)))).toEqual([
    "/home/u/.local/bin/comfy-easel",
    "/Users/u/.local/bin/comfy-easel",
    "C:\\Users\\u\\AppData\\Local\\Programs\\comfy-easel\\comfy-easel.exe",
  ]);
});
