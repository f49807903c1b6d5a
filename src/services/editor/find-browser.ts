// Where Chrome, Edge or Chromium is on this machine.
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { posix, win32 } from "node:path";
import type { Env, Settings } from "../../base/settings.ts";

/** `off`: COMFYUI_BROWSER is `none`. `misplaced`: it names no file. `absent`: it is unset, and none was found. */
export type BrowserSearch = { state: "found" | "misplaced"; path: string } | { state: "off" | "absent" };

export const NO_BROWSER = {
  off: "COMFYUI_BROWSER is none",
  absent: "no Chrome, Edge or Chromium was found",
  misplaced: "COMFYUI_BROWSER names no file",
};

const WINDOWS_FOLDERS = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"];
const ON_WINDOWS = [
  "Google/Chrome/Application/chrome.exe",
  "Microsoft/Edge/Application/msedge.exe",
  "Chromium/Application/chrome.exe",
];
const ON_MACOS = ["Google Chrome", "Microsoft Edge", "Chromium"];
const ON_LINUX = [
  "google-chrome",
  "google-chrome-stable",
  "microsoft-edge",
  "microsoft-edge-stable",
  "chromium",
  "chromium-browser",
];

/** In order of preference. MCP clients pass on few variables, so the usual folders are tried whatever those say. */
export function browserPlaces(platform: string, env: Env, home: string): string[] {
  if (platform === "win32") {
    const usual = ["Program Files", "Program Files (x86)"].map((name) => `${env.SYSTEMDRIVE ?? "C:"}/${name}`);
    const folders = [...WINDOWS_FOLDERS.flatMap((name) => env[name] ?? []), ...usual, `${home}/AppData/Local`];
    return ON_WINDOWS.flatMap((file) => folders.map((folder) => win32.join(folder, file)));
  }
  if (platform === "darwin")
    return ON_MACOS.flatMap((name) =>
      ["", home].map((top) => `${top}/Applications/${name}.app/Contents/MacOS/${name}`),
    );
  // A relative entry would run a program from the working folder, which may be a stranger's.
  const folders = [...(env.PATH?.split(":").filter(posix.isAbsolute) ?? []), "/usr/bin", "/snap/bin"];
  return ON_LINUX.flatMap((name) => folders.map((folder) => posix.join(folder, name)));
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findBrowser({ COMFYUI_BROWSER: given }: Settings): BrowserSearch {
  if (given === "none") return { state: "off" };
  if (given) {
    // On macOS people give the application, which is a folder.
    const path = given.replace(/([^/]+)\.app$/, "$&/Contents/MacOS/$1");
    return { state: isFile(path) ? "found" : "misplaced", path };
  }
  const path = browserPlaces(process.platform, process.env, homedir()).find(isFile);
  return path ? { state: "found", path } : { state: "absent" };
}
