// The facts about a machine that decide where its clients keep their files. Tests pass in those of other systems.
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { posix, win32 } from "node:path";
import type { Env } from "../../base/settings.ts";

export interface Machine {
  platform: NodeJS.Platform;
  home: string;
  cwd: string;
  env: Env;
  exists(path: string): boolean;
  /** The names in a folder, or none if it is missing. */
  list(folder: string): string[];
}

export function thisMachine(): Machine {
  return {
    platform: process.platform,
    home: homedir(),
    cwd: process.cwd(),
    env: process.env,
    exists: existsSync,
    list: (folder) => (existsSync(folder) ? readdirSync(folder) : []),
  };
}

export function pathsOf({ platform }: Machine): typeof posix {
  return platform === "win32" ? win32 : posix;
}

/** The folders that clients' paths are built from. They may be joined with `/` on any system. */
export interface Places {
  env: Env;
  home: string;
  /** `~/.config` or its XDG stand-in, which some clients use on every system. */
  xdg: string;
  /** The system's own place for an application's settings. */
  appData: string;
  /** Whether this is Windows or macOS. */
  windows: boolean;
  mac: boolean;
  localAppData: string;
  list: Machine["list"];
}

export function placesOf({ platform, home, env, list }: Machine): Places {
  const [windows, mac] = [platform === "win32", platform === "darwin"];
  const xdg = env.XDG_CONFIG_HOME || `${home}/.config`;
  const roaming = env.APPDATA || `${home}/AppData/Roaming`;
  const appData = windows ? roaming : mac ? `${home}/Library/Application Support` : xdg;
  return { env, home, xdg, appData, windows, mac, localAppData: env.LOCALAPPDATA || `${home}/AppData/Local`, list };
}

export function foldersOnPath(machine: Machine): string[] {
  return (machine.env.PATH ?? "").split(pathsOf(machine).delimiter).filter(Boolean);
}

export function isOnPath(machine: Machine, program: string): boolean {
  const names = machine.platform === "win32" ? [`${program}.exe`, `${program}.cmd`] : [program];
  return foldersOnPath(machine).some((folder) =>
    names.some((name) => machine.exists(pathsOf(machine).join(folder, name))),
  );
}
