// Every setting, once. Validation, the prompts of `configure` and the table in the docs all come from here.

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import envPaths from "env-paths";
import { decodeText } from "./decode.ts";
import { codeOf, messageOf, unlessRefused } from "./errors.ts";
import { DEFAULT_SERVER, splitVariable, suffixOf } from "./server-names.ts";
import {
  address,
  amount,
  fail,
  flag,
  headerName,
  headers,
  headerValue,
  list,
  path,
  paths,
  text,
  unquote,
  words,
} from "./setting-values.ts";

export type Env = Record<string, string | undefined>;

interface Setting<T> {
  about: string;
  /** Throws a reason that completes "NAME …". It never repeats the value, which may be a secret. */
  parse(text: string): T;
  default?: string;
  secret?: true;
}

export const SETTINGS = {
  COMFYUI_SERVER_URL: {
    about: "ComfyUI's address, with its path prefix if any. One that ends in `/api/v2` speaks Comfy Org's API v2",
    parse: address,
    default: "http://localhost:8188",
  },
  COMFY_API_KEY: { about: "Key for Comfy Cloud or an authenticating proxy", parse: headerValue, secret: true },
  COMFY_API_HEADER: {
    about: "Header for that key; `Authorization` sends it as a bearer token",
    parse: headerName,
    default: "X-API-Key",
  },
  COMFYUI_HEADERS: {
    about: "More headers for a gate in front of ComfyUI, as `Name: value; Other: value`",
    parse: headers,
    secret: true,
  },
  COMFYUI_USER: { about: "Basic auth user, for a reverse proxy", parse: text },
  COMFYUI_PASSWORD: { about: "Basic auth password", parse: text, secret: true },
  COMFYUI_USER_ID: { about: "Whose saved workflows to use on a `--multi-user` server: a name or an id", parse: text },
  COMFYUI_CLOUD: { about: "Speak Comfy Cloud's dialect. Unset: only to cloud.comfy.org", parse: flag },
  COMFYUI_CATALOGUE: {
    about:
      "Where a server that speaks API v2 gets its node definitions: another server's name, or a saved `/object_info`",
    parse: (value: string): { server: string } | { file: string } =>
      /^[\w-]+$/.test(value) ? { server: value } : { file: path(value) },
  },
  COMFYUI_OFFLINE: { about: "Contact nothing but ComfyUI", parse: flag, default: "false" },
  COMFYUI_BROWSER: {
    about: "Browser for the hidden editor: a path, or `none`. Unset: Chrome, Edge or Chromium, wherever it is",
    parse: (value: string): string => (/^none$/i.test(value) ? "none" : path(value)),
  },
  MOCK: { about: "Use a mock ComfyUI inside the process", parse: flag, default: "false" },

  COMFYUI_DEFAULT_WORKFLOW: { about: "The reference used when a call gives none", parse: text },
  MCP_WORKSPACE_DIR: {
    about: "The workspace. Unset: the working directory, unless that is a home or system folder",
    parse: path,
  },
  COMFYUI_OUTPUT_DIR: {
    about: "Outputs are saved under `<this>/comfyui/<prompt_id>/`. Unset: the workspace",
    parse: path,
  },
  COMFYUI_UPLOAD_ROOT: { about: "More folders to upload from, separated as in `PATH`", parse: paths },
  COMFYUI_DISABLE_WORKSPACE_SAVE: { about: "Keep no copy of outputs on this machine", parse: flag, default: "false" },

  COMFYUI_TOOLS: { about: "Groups or tools to offer; `-name` drops one. Unset: all", parse: list },
  COMFYUI_WORKFLOW_TOOLS: {
    about: "Workflows, or a folder such as `server:favourites/`, that each become a tool; separated by `,` or `;`",
    parse: (value: string): string[] =>
      value
        .split(/[,;\n]/)
        .map((entry) => unquote(entry.trim()))
        .filter(Boolean),
  },
  COMFYUI_STRUCTURED_OUTPUT: {
    about: "Also send `structuredContent`, which makes some clients drop text and images",
    parse: flag,
    default: "false",
  },
  COMFYUI_HTTP_TOKEN: {
    about: "Bearer token that `serve --http` demands; made on first use",
    parse: headerValue,
    secret: true,
  },
  COMFYUI_BRIDGE_TOKEN: {
    about: "Token of the canvas bridge; made by `install-bridge`",
    parse: headerValue,
    secret: true,
  },

  COMFY_PARTNER_API_KEY: { about: "Comfy Org key that paid nodes are billed to", parse: headerValue, secret: true },
  COMFYUI_MAX_SPEND_USD: { about: "Dollars a day that a `confirm` token alone may spend", parse: amount, default: "0" },
  COMFYUI_ALLOW_INSTALL: { about: "Let a `confirm` token alone install code", parse: flag, default: "false" },

  COMFYUI_ROOT: { about: "ComfyUI's folder on this machine", parse: path },
  COMFYUI_PYTHON: { about: "ComfyUI's interpreter. Unset: found under the root", parse: path },
  COMFYUI_LAUNCH_SCRIPT: { about: "Script that starts ComfyUI. Unset: its `main.py`", parse: path },
  COMFYUI_LAUNCH_ARGS: {
    about: "More arguments for `main.py`, such as `--lowvram`; quote one that has spaces",
    parse: words,
  },
  COMFYUI_MODELS_DIR: {
    about: "Where models are downloaded to. Unset: the folders that the server reads",
    parse: path,
  },

  COMFYUI_DOWNLOAD_ALLOW_HOSTS: {
    about: "Hosts that models may be downloaded from",
    parse: list,
    default: "huggingface.co,hf.co,civitai.com,civitai.red,civitai.green,github.com,raw.githubusercontent.com",
  },
  COMFYUI_DOWNLOAD_ALLOW_PRIVATE: {
    about: "Hosts on a private network that a download may reach, redirects included",
    parse: list,
  },
  COMFYUI_DOWNLOAD_ALLOW_PICKLE: {
    about: "Allow formats that run code as they load (.ckpt, .pt, .pth, .bin, .pkl)",
    parse: flag,
    default: "false",
  },
  COMFYUI_DOWNLOAD_MAX_GB: { about: "Largest single download. Unset: whatever fits the disk", parse: amount },
  HF_TOKEN: { about: "Hugging Face token, for gated models", parse: headerValue, secret: true },
  HF_ENDPOINT: { about: "Hugging Face, or a mirror of it", parse: address, default: "https://huggingface.co" },
  CIVITAI_TOKEN: { about: "Civitai token, for models that need a login", parse: headerValue, secret: true },
  COMFYUI_CIVITAI_URL: { about: "Civitai, or a mirror of it", parse: address, default: "https://civitai.com" },
  COMFYUI_GITHUB_API_URL: {
    about: "GitHub's API, or a mirror of it",
    parse: address,
    default: "https://api.github.com",
  },
  COMFYUI_REGISTRY_URL: {
    about: "The Comfy Registry, or a mirror of it",
    parse: address,
    default: "https://api.comfy.org",
  },
  COMFYUI_OSV_URL: {
    about: "The OSV vulnerability database, or a mirror of it",
    parse: address,
    default: "https://api.osv.dev",
  },

  COMFYUI_LANG: { about: "Language of the set-up commands, `en` or `ru`. Unset: the system's", parse: text },
  COMFYUI_STATE_DIR: {
    about: "Where sweeps, downloads, spending and undo history are kept. Unset: the user's data folder",
    parse: path,
  },
  COMFYUI_SKILL_CACHE_DIR: { about: "Where generated skills are cached. Unset: in the state folder", parse: path },
} as const satisfies Record<string, Setting<unknown>>;

export type SettingName = keyof typeof SETTINGS;
export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

/** Each server has its own value of these, and never falls back on another's. */
export const SERVER_SETTINGS: readonly SettingName[] = [
  "COMFYUI_SERVER_URL",
  "COMFY_API_KEY",
  "COMFY_API_HEADER",
  "COMFYUI_HEADERS",
  "COMFYUI_USER",
  "COMFYUI_PASSWORD",
  "COMFYUI_USER_ID",
  "COMFYUI_CLOUD",
  "COMFYUI_CATALOGUE",
  "COMFYUI_BRIDGE_TOKEN",
  "COMFY_PARTNER_API_KEY",
  "COMFYUI_ROOT",
  "COMFYUI_PYTHON",
  "COMFYUI_LAUNCH_SCRIPT",
  "COMFYUI_LAUNCH_ARGS",
  "COMFYUI_MODELS_DIR",
];

/** What a setting is called in the environment and the file, for that server. */
export function variableOf(name: SettingName, server: string): string {
  return SERVER_SETTINGS.includes(name) ? name + suffixOf(server) : name;
}

function isVariable(variable: string): boolean {
  const [name, server] = splitVariable(variable);
  return Object.hasOwn(SETTINGS, name) && variableOf(name as SettingName, server) === variable;
}

type ValueOf<S extends Setting<unknown>> = ReturnType<S["parse"]> | (S extends { default: string } ? never : undefined);

/** Reading a setting whose value is invalid throws, so that nothing quietly runs on the default instead. */
export type Settings = { readonly [Name in SettingName]: ValueOf<(typeof SETTINGS)[Name]> } & {
  /** Where `settings.env` is, whether or not it exists. */
  readonly file: string;
  readonly fileChanged: () => boolean;
  readonly problems: readonly string[];
  /** Values that must never reach a reply or a log. */
  readonly secrets: readonly string[];
  readonly source: SettingsSource;
  /** Whose `SERVER_SETTINGS` these are. */
  readonly serverName: string;
  /** The default server, and each other that has an address. */
  readonly serverNames: readonly string[];
  /** The same settings as they are for another server. `secrets` and `problems` cover all the servers. */
  ofServer(name: string): Settings;
};

/** What settings were loaded from, so that a worker gets the same ones even if the file has changed since. */
export interface SettingsSource {
  env: Env;
  stored: ReturnType<typeof readSettingsFile>;
}

export function userFolders(): { config: string; data: string } {
  return envPaths("comfy-easel", { suffix: "" });
}

export function settingsFile(env: Env): string {
  return join(env.COMFYUI_CONFIG_DIR || userFolders().config, "settings.env");
}

/** Not dotenv's dialect, whose escapes turn `"C:\new"` into two lines and whose `#` cuts a password short. */
export function parseSettingLine(line: string): [name: string, value: string] | undefined {
  const match = /^(?:export\s+|set\s+)?(\w+)\s*=\s*(".*?"|'.*?'|.*?)(?:\s+#.*)?$/.exec(line.trim());
  return match ? [match[1] as string, unquote(match[2] as string)] : undefined;
}

function readSettingsFile(file: string): { values: Env; problems: string[]; unreadable?: string; stamp?: number } {
  const values: Env = {};
  const problems: string[] = [];
  try {
    const stamp = statSync(file).mtimeMs;
    const content = decodeText(readFileSync(file), "it");
    for (const [index, line] of content.split(/\r\n?|\n/).entries()) {
      const entry = parseSettingLine(line);
      if (entry && isVariable(entry[0])) values[entry[0]] = entry[1];
      else if (entry) problems.push(`${file}, line ${index + 1}: there is no setting ${entry[0]}.`);
      else if (!/^\s*(#|$)/.test(line)) fail(`line ${index + 1} is not NAME=value in UTF-8`);
    }
    return { values, problems, stamp };
  } catch (error) {
    if (codeOf(error) === "ENOENT") return { values, problems };
    const unreadable = `Cannot read ${file}: ${messageOf(error).replace(/\.$/, "")}.`;
    return { values, problems: [unreadable], unreadable };
  }
}

/** The environment wins over the file. An empty value counts as unset, as clients pass blank fields on. */
export function loadSettings(env: Env = process.env, fromFile = readSettingsFile(settingsFile(env))): Settings {
  const file = settingsFile(env);
  const { values: stored, unreadable, stamp } = fromFile;
  const problems = [...fromFile.problems];
  const secrets: string[] = [];
  const textOf = (variable: string): string | undefined => env[variable]?.trim() || stored[variable];
  const given = [...Object.keys(stored), ...Object.keys(env)].filter((key) => key.includes("__") && isVariable(key));
  const mentioned = new Set([DEFAULT_SERVER, ...given.filter(textOf).map((key) => splitVariable(key)[1])]);
  const hasAddress = (server: string): boolean =>
    server === DEFAULT_SERVER || Boolean(textOf(variableOf("COMFYUI_SERVER_URL", server)));

  function define(settings: object, name: SettingName, variable: string): void {
    const setting: Setting<unknown> = SETTINGS[name];
    const refuseReads = (why: string): unknown => Object.defineProperty(settings, name, { get: () => fail(why) });
    const given = textOf(variable) || setting.default;
    if (given && setting.secret) secrets.push(given);
    try {
      if (unreadable && !env[variable]) refuseReads(unreadable);
      else Object.defineProperty(settings, name, { value: given === undefined ? undefined : setting.parse(given) });
    } catch (error) {
      const problem = `${variable} ${messageOf(error)}. Correct it in ${env[variable] ? "the environment" : file}.`;
      problems.push(problem);
      refuseReads(problem);
    }
  }

  const byServer = new Map<string, Settings>();
  function ofServer(server: string): Settings {
    const known = byServer.get(server);
    if (known) return known;
    const settings: Settings = Object.create(shared, { serverName: { value: server } });
    byServer.set(server, settings);
    for (const name of SERVER_SETTINGS) define(settings, name, variableOf(name, server));
    // A server may echo one header alone.
    secrets.push(...Object.values(unlessRefused(() => settings.COMFYUI_HEADERS) ?? {}));
    const [user, password] = [variableOf("COMFYUI_USER", server), variableOf("COMFYUI_PASSWORD", server)];
    if (!textOf(user) !== !textOf(password))
      problems.push(`Only one of ${user} and ${password} is set, so neither is sent. Set both.`);
    return settings;
  }

  const shared = {
    ...{ file, problems, secrets, ofServer, serverNames: [...mentioned].filter(hasAddress) },
    fileChanged: () => readSettingsFile(file).stamp !== stamp,
  };
  Object.defineProperty(shared, "source", { get: (): SettingsSource => ({ env: { ...env }, stored: fromFile }) });
  for (const server of mentioned) {
    ofServer(server);
    if (!hasAddress(server))
      problems.push(
        `The server ${server} has settings but no address. Set ${variableOf("COMFYUI_SERVER_URL", server)}.`,
      );
  }
  for (const name of SETTING_NAMES) if (!SERVER_SETTINGS.includes(name)) define(shared, name, name);
  return ofServer(DEFAULT_SERVER);
}
