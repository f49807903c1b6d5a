// Spawning ComfyUI so that it can outlive us, with its output going to a file.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, open } from "node:fs/promises";
import nodePath, { dirname, join } from "node:path";
import { messageOf, Refusal } from "../../../base/errors.ts";
import type { Context } from "../../../services/context.ts";
import { findPython } from "../locate.ts";
import { childEnv } from "../program.ts";
import { isPortable, pythonCommand } from "../python/inventory.ts";
import { type Launch, logFile, writeLaunch } from "./record.ts";
import { identify } from "./table.ts";

export interface Command {
  argv: string[];
  cwd: string;
  /** Folders to put first in PATH. */
  path: string[];
  /** The arguments are already quoted as `cmd.exe` wants them. */
  verbatim?: boolean;
}

/** What activating the environment would add is put in PATH, as node packs run `ffmpeg` or `pip` by name. */
export function mainCommand(
  main: string,
  python: string,
  url: string,
  extra: string[],
  platform: NodeJS.Platform,
): Command {
  const path = platform === "win32" ? nodePath.win32 : nodePath.posix;
  const { hostname, port } = new URL(url);
  const listen = hostname === "localhost" ? [] : ["--listen", hostname.replace(/[[\]]/g, "")];
  const portable = isPortable(python) ? ["--windows-standalone-build", "--disable-auto-launch"] : [];
  const home = path.dirname(python);
  return {
    argv: [...pythonCommand(python), main, ...listen, "--port", port || "80", ...portable, ...extra],
    cwd: path.dirname(main),
    path: platform === "win32" ? [home, path.join(home, "Library", "bin"), path.join(home, "Scripts")] : [home],
  };
}

/** Only `cmd.exe` can run a batch file. It is given the file's bare name, and no text of anyone else's. */
export function scriptCommand(script: string, platform: NodeJS.Platform): Command {
  const path = platform === "win32" ? nodePath.win32 : nodePath.posix;
  const place = { cwd: path.dirname(script), path: [] };
  if (platform !== "win32" || !/\.(bat|cmd)$/i.test(script)) return { ...place, argv: [script] };
  return { ...place, argv: ["cmd.exe", "/d", "/s", "/c", `"".\\${path.basename(script)}""`], verbatim: true };
}

async function commandFor(root: string, context: Context): Promise<Command> {
  const { url, install } = context.comfy.server;
  const script = install.launchScript;
  if (script && !existsSync(script))
    throw new Refusal("bad_setting", `COMFYUI_LAUNCH_SCRIPT is ${script}, which does not exist.`);
  if (script && !script.endsWith(".py")) return scriptCommand(script, process.platform);
  const main = script ?? join(root, "main.py");
  if (!existsSync(main)) {
    throw new Refusal(
      "unavailable",
      `${root} has no main.py. For ComfyUI Desktop, open the app; otherwise set COMFYUI_LAUNCH_SCRIPT.`,
    );
  }
  const { python } = await findPython(root, context);
  return mainCommand(main, python, url, install.launchArgs, process.platform);
}

export async function launch(root: string, context: Context, firstPid?: number): Promise<Launch> {
  const { url, isLoopback } = context.comfy.server;
  if (!isLoopback)
    throw new Refusal("unsupported", `${url} is not an address of this machine, so ComfyUI cannot be started here.`);
  const { argv, cwd, path, verbatim } = await commandFor(root, context);
  const [file = "", ...args] = argv;
  const env = childEnv();
  // Windows spells it Path.
  const pathName = Object.keys(env).find((name) => name.toUpperCase() === "PATH") ?? "PATH";
  env[pathName] = [...path, env[pathName]].filter(Boolean).join(nodePath.delimiter);

  await mkdir(dirname(logFile(context)), { recursive: true });
  const log = await open(logFile(context), "w", 0o600);
  try {
    const options = { cwd, env, detached: true, windowsHide: true, windowsVerbatimArguments: verbatim };
    const child = spawn(file, args, { ...options, stdio: ["ignore", log.fd, log.fd] });
    await once(child, "spawn");
    child.unref();
    const pid = child.pid as number;
    const started = { pid, at: Date.now(), members: [await identify(pid)], firstPid };
    await writeLaunch(started, context);
    return started;
  } catch (error) {
    throw new Refusal(
      "unavailable",
      `Cannot run ${file}: ${messageOf(error)}. A script must be executable, with a #! line.`,
    );
  } finally {
    await log.close();
  }
}
