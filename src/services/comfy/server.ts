// A ComfyUI server as a value. `serverFrom` is the only reader of the settings that describe one.
import { dirname } from "node:path";
import { loadSettings, type Settings } from "../../base/settings.ts";

/** Which API a server speaks: ComfyUI's own, Comfy Cloud's variant of it, or Comfy Org's API v2. */
export type Dialect = "comfyui" | "cloud" | "v2";

/** Where the user says that the server lives on this machine. features/install checks that it does. */
export interface InstallSettings {
  root?: string;
  python?: string;
  launchScript?: string;
  launchArgs: string[];
  modelsDir?: string;
}

export interface Server {
  name: string;
  /** With any path prefix, and no final slash. */
  url: string;
  /** Its identity in stored records: the same however this machine's own address is spelt. It holds no secret. */
  key: string;
  dialect: Dialect;
  /** Where a server that speaks API v2 gets its node definitions. */
  catalogue?: Settings["COMFYUI_CATALOGUE"];
  isMock: boolean;
  /** Reached at a loopback address, though a tunnel may lead from there to another machine. */
  isLoopback: boolean;
  /** The credentials, as headers for this origin alone. */
  headers: Record<string, string>;
  apiKey?: string;
  /** Whose saved workflows to use on a `--multi-user` server. */
  userId?: string;
  install: InstallSettings;
  bridgeToken(): string | undefined;
}

export const V2_PATH = "/api/v2";
/** Comfy Org's deployments speak nothing else. */
const DEPLOYMENT = /\.run\.comfy\.app$/;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/;
const SPELLINGS_OF_LOCALHOST = /^(https?:\/\/)(127\.0\.0\.1|\[::1\]|0\.0\.0\.0)(?=[:/]|$)/;

/** Refuses if one of those settings is invalid. */
export function serverFrom(settings: Settings, mockUrl?: string): Server {
  // MOCK is read first so that a misspelt value refuses, rather than reaching the real server.
  // People copy `/api` along from API examples, and the routes add it themselves.
  const given = (settings.MOCK && mockUrl) || settings.COMFYUI_SERVER_URL;
  const url = given.replace(/(?<!\/)\/api(\/v2)?$/, "");
  const { hostname } = new URL(url);
  const isV2 = given === url + V2_PATH || DEPLOYMENT.test(hostname);
  return {
    name: settings.serverName,
    url,
    key: url.replace(SPELLINGS_OF_LOCALHOST, "$1localhost") + (isV2 ? V2_PATH : ""),
    dialect: isV2 ? "v2" : (settings.COMFYUI_CLOUD ?? hostname === "cloud.comfy.org") ? "cloud" : "comfyui",
    catalogue: isV2 ? settings.COMFYUI_CATALOGUE : undefined,
    isMock: url === mockUrl,
    isLoopback: LOOPBACK.test(hostname),
    headers: credentialsIn(settings, isV2),
    apiKey: settings.COMFY_API_KEY,
    userId: settings.COMFYUI_USER_ID,
    install: {
      root: settings.COMFYUI_ROOT,
      python: settings.COMFYUI_PYTHON,
      launchScript: settings.COMFYUI_LAUNCH_SCRIPT,
      launchArgs: settings.COMFYUI_LAUNCH_ARGS ?? [],
      modelsDir: settings.COMFYUI_MODELS_DIR,
    },
    // `install-bridge` is usually run while the MCP server is, which read its settings before there was a token.
    bridgeToken: () =>
      settings.COMFYUI_BRIDGE_TOKEN ??
      loadSettings({ COMFYUI_CONFIG_DIR: dirname(settings.file) }).ofServer(settings.serverName).COMFYUI_BRIDGE_TOKEN,
  };
}

function credentialsIn(settings: Settings, isV2: boolean): Record<string, string> {
  const { COMFY_API_KEY: key, COMFYUI_USER: user, COMFYUI_PASSWORD: password, COMFYUI_USER_ID: userId } = settings;
  const headers = { ...settings.COMFYUI_HEADERS };
  if (user && password) headers.authorization = `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
  if (key) {
    const name = settings.COMFY_API_HEADER.toLowerCase();
    headers[name] = name === "authorization" && !key.includes(" ") ? `Bearer ${key}` : key;
    if (isV2) headers.authorization ??= `Bearer ${key}`;
  }
  // A name that no header can hold is looked up, as any name is, once the server has refused the request.
  if (userId && /^[ -~]+$/.test(userId)) headers["comfy-user"] = userId;
  return headers;
}
