// Every MCP client, one row each: where its file is, and how it spells a server.
import { isObject, type JsonObject } from "../../base/json.ts";
import { type Path, valueAt } from "./formats/editor.ts";
import type { Format } from "./formats/index.ts";
import type { Places } from "./machine.ts";

export const ENTRY_NAME = "comfyui";

/** How a client is to start the server. */
export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
}

export interface Layout {
  /** The keys above the entry. */
  container: Path;
  /** The container is a list of entries that each have a `name`. */
  list?: true;
  /** The keys of the program, its arguments and its variables. With no `args`, the first holds the whole command. */
  keys?: { command: string; args?: string; env: string };
  /** Fields that always have these values. */
  fixed?: JsonObject;
  /** Fields that are written unless the user has set them. */
  defaults?: JsonObject;
}

export interface Client extends Layout {
  name: string;
  format: Format;
  /** The files that it may read, the current one first. A client with none is given a snippet. */
  user?(places: Places): string[];
  project?: string[];
  /** Besides the folder of its file, what shows that it is installed. */
  marks?(places: Places): string[];
  program?: string;
  /** The layout to follow when the file already uses another. */
  layoutOf?(document: unknown): Layout | undefined;
  /** The file is ours alone, and starts as this. */
  ownFile?: string;
  link?(config: string): string;
}

// A call returns within half a minute unless it is asked to wait, and a long video is worth waiting for.
const SECONDS = 3600;
const MS = SECONDS * 1000;

const container = ["mcpServers"];
const stdio = { type: "stdio" };
const local = {
  container: ["mcp"],
  keys: { command: "command", env: "environment" },
  fixed: { type: "local" },
  defaults: { enabled: true, timeout: MS },
};

const eitherJson = (stem: string): string[] => [`${stem}.json`, `${stem}.jsonc`];
const eitherJsonc = (stem: string): string[] => eitherJson(stem).reverse();

/** Claude Desktop from the Microsoft Store reads a private copy of the settings folder. */
function storeCopies({ windows, localAppData, list }: Places): string[] {
  const packages = windows ? list(`${localAppData}/Packages`).filter((name) => name.startsWith("Claude_")) : [];
  return packages.map((name) => `${localAppData}/Packages/${name}/LocalCache/Roaming/Claude`);
}

function openCode2(document: unknown): Layout | undefined {
  const servers = valueAt(document, ["mcp", "servers"]);
  if (!isObject(servers) || typeof servers.type === "string") return undefined;
  return { ...local, container: ["mcp", "servers"], defaults: { timeout: { execution: MS } } };
}

const TABLE = {
  "claude-code": {
    name: "Claude Code",
    format: "json",
    user: ({ env, home }) => [`${env.CLAUDE_CONFIG_DIR || home}/.claude.json`],
    project: [".mcp.json"],
    marks: ({ home }) => [`${home}/.claude`],
    program: "claude",
    container,
    fixed: stdio,
    defaults: { timeout: MS },
  },
  "claude-desktop": {
    name: "Claude Desktop",
    format: "json",
    user: (places) => [
      `${places.env.CLAUDE_USER_DATA_DIR || storeCopies(places)[0] || `${places.appData}/Claude`}/claude_desktop_config.json`,
    ],
    container,
  },
  cursor: {
    name: "Cursor",
    format: "jsonc",
    user: ({ home }) => [`${home}/.cursor/mcp.json`],
    project: [".cursor/mcp.json"],
    container,
    fixed: stdio,
  },
  vscode: {
    name: "VS Code",
    format: "jsonc",
    user: ({ appData }) => [`${appData}/Code/User/mcp.json`],
    project: [".vscode/mcp.json"],
    container: ["servers"],
    fixed: stdio,
  },
  windsurf: {
    name: "Windsurf (Devin Desktop)",
    format: "jsonc",
    user: ({ windows, appData, xdg, home }) => [
      `${windows ? appData : xdg}/devin/mcp_config.json`,
      `${home}/.codeium/windsurf/mcp_config.json`,
    ],
    project: [".devin/mcp_config.json"],
    container,
  },
  zed: {
    name: "Zed",
    format: "jsonc",
    user: ({ env, windows, mac, appData, home }) => [
      windows
        ? `${appData}/Zed/settings.json`
        : `${mac ? `${home}/.config` : env.FLATPAK_XDG_CONFIG_HOME || appData}/zed/settings.json`,
    ],
    project: [".zed/settings.json"],
    container: ["context_servers"],
    defaults: { timeout: 600 }, // the most that Zed allows
  },
  cline: {
    name: "Cline",
    format: "json",
    user: ({ env, home }) => [
      env.CLINE_MCP_SETTINGS_PATH ||
        `${env.CLINE_DATA_DIR || `${env.CLINE_DIR || `${home}/.cline`}/data`}/settings/cline_mcp_settings.json`,
    ],
    marks: ({ home }) => [`${home}/.cline`],
    container,
    defaults: { timeout: SECONDS },
  },
  kilo: {
    name: "Kilo Code",
    format: "jsonc",
    user: ({ xdg }) => eitherJsonc(`${xdg}/kilo/kilo`),
    project: [...eitherJsonc("kilo"), ...eitherJsonc(".kilo/kilo")],
    ...local,
  },
  opencode: {
    name: "OpenCode",
    format: "jsonc",
    user: ({ env, xdg }) => eitherJson(`${env.OPENCODE_CONFIG_DIR || `${xdg}/opencode`}/opencode`),
    project: [...eitherJson("opencode"), ...eitherJson(".opencode/opencode")],
    program: "opencode",
    ...local,
    layoutOf: openCode2,
  },
  "lm-studio": {
    name: "LM Studio",
    format: "json",
    user: ({ home }) => [`${home}/.lmstudio/mcp.json`, `${home}/.cache/lm-studio/mcp.json`],
    container,
  },
  "cherry-studio": {
    name: "Cherry Studio",
    format: "json",
    marks: ({ appData }) => [`${appData}/CherryStudio`],
    container,
    defaults: { timeout: SECONDS },
    link: (config) =>
      `cherrystudio://mcp/install?servers=${encodeURIComponent(Buffer.from(config).toString("base64"))}`,
  },
  mimo: {
    name: "MiMo Code",
    format: "jsonc",
    user: ({ env, xdg, windows, localAppData }) =>
      (env.MIMOCODE_HOME
        ? [`${env.MIMOCODE_HOME}/config`]
        : [`${xdg}/mimocode`, ...(windows ? [`${localAppData}/mimocode`] : [])]
      ).flatMap((folder) => eitherJsonc(`${folder}/mimocode`)),
    project: eitherJsonc(".mimocode/mimocode"),
    ...local,
  },
  openclaw: {
    name: "OpenClaw",
    format: "jsonc", // JSON5, in fact: a file that uses more of it than comments is left alone
    user: ({ env, home }) => [env.OPENCLAW_CONFIG_PATH || `${home}/.openclaw/openclaw.json`],
    container: ["mcp", "servers"],
    defaults: { requestTimeoutMs: MS },
  },
  hermes: {
    name: "Hermes",
    format: "yaml",
    user: ({ env, home, windows, localAppData }) => [
      `${env.HERMES_HOME || (windows ? `${localAppData}/hermes` : `${home}/.hermes`)}/config.yaml`,
    ],
    container: ["mcp_servers"],
    defaults: { timeout: SECONDS },
  },
  codex: {
    name: "Codex",
    format: "toml",
    user: ({ env, home }) => [`${env.CODEX_HOME || `${home}/.codex`}/config.toml`],
    project: [".codex/config.toml"],
    program: "codex",
    container: ["mcp_servers"],
    defaults: { tool_timeout_sec: SECONDS },
  },
  "llama-cpp": {
    name: "llama.cpp",
    format: "json",
    user: ({ env }) => (env.LLAMA_ARG_MCP_SERVERS_CONFIG ? [env.LLAMA_ARG_MCP_SERVERS_CONFIG] : []),
    program: "llama-server",
    container,
    defaults: { timeout_ms: MS },
  },
  gemini: {
    name: "Gemini CLI",
    format: "jsonc",
    user: ({ env, home }) => [`${env.GEMINI_CLI_HOME || home}/.gemini/settings.json`],
    project: [".gemini/settings.json"],
    program: "gemini",
    container,
    defaults: { timeout: MS },
  },
  goose: {
    name: "Goose",
    format: "yaml",
    user: ({ env, windows, appData, xdg }) => [
      env.GOOSE_PATH_ROOT
        ? `${env.GOOSE_PATH_ROOT}/config/config.yaml`
        : `${windows ? `${appData}/Block/goose/config` : `${xdg}/goose`}/config.yaml`,
    ],
    container: ["extensions"],
    keys: { command: "cmd", args: "args", env: "envs" },
    fixed: { ...stdio, name: ENTRY_NAME },
    defaults: { enabled: true, timeout: SECONDS },
  },
  continue: {
    name: "Continue",
    format: "yaml",
    user: ({ env, home }) => [`${env.CONTINUE_GLOBAL_DIR || `${home}/.continue`}/mcpServers/${ENTRY_NAME}.yaml`],
    project: [`.continue/mcpServers/${ENTRY_NAME}.yaml`],
    marks: ({ home }) => [`${home}/.continue`],
    ownFile: "name: ComfyUI\nversion: 1.0.0\nschema: v1\nmcpServers: []\n",
    container,
    list: true,
    fixed: { name: ENTRY_NAME },
    defaults: { connectionTimeout: MS },
  },
} satisfies Record<string, Client>;

export type ClientId = keyof typeof TABLE;
export const CLIENTS: Record<ClientId, Client> = TABLE;
export const CLIENT_IDS = Object.keys(TABLE) as ClientId[];
