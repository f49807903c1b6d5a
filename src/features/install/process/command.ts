// The command that starts ComfyUI: its `main.py`, or the user's own script.
import { existsSync } from "node:fs";
import nodePath, { join } from "node:path";
import { Refusal } from "../../../base/errors.ts";
import type { Context } from "../../../services/context.ts";
import { findPython } from "../locate.ts";
import { isPortable, pythonCommand } from "../python/inventory.ts";
import { requireUnsupervised } from "./supervisor.ts";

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

/** Windows' own copy, whatever PATH and the working folder hold. */
const inSystem32 = (program: string): string =>
  nodePath.win32.join(process.env.SYSTEMROOT || "C:\\Windows", "System32", program);

/** Only `cmd.exe` can run a batch file. It is given the file's bare name, and no text of anyone else's. */
export function scriptCommand(script: string, platform: NodeJS.Platform): Command {
  const path = platform === "win32" ? nodePath.win32 : nodePath.posix;
  const place = { cwd: path.dirname(script), path: [] };
  if (platform === "win32" && /\.(bat|cmd)$/i.test(script)) {
    const argv = [inSystem32("cmd.exe"), "/d", "/s", "/c", `"".\\${path.basename(script)}""`];
    return { ...place, argv, verbatim: true };
  }
  if (platform === "win32" && /\.ps1$/i.test(script)) {
    // As Explorer's "Run with PowerShell" does. By default Windows runs no script, not even the user's own.
    const flags = ["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File"];
    return { ...place, argv: [inSystem32("WindowsPowerShell/v1.0/powershell.exe"), ...flags, script] };
  }
  return { ...place, argv: [script] };
}

/** Windows passes one line, which the program splits. A backslash is special there only before a quote. */
export function windowsCommandLine({ argv, verbatim }: Command): string {
  const quoted = (argument: string): string =>
    /^[^\s"]+$/.test(argument) ? argument : `"${argument.replace(/(\\*)"/g, '$1$1\\"').replace(/\\+$/, "$&$&")}"`;
  return argv.map((argument, index) => (verbatim && index > 0 ? argument : quoted(argument))).join(" ");
}

/** Refuses a ComfyUI that we cannot or must not start. */
export async function commandFor(root: string, context: Context): Promise<Command> {
  const { url, install, isLoopback } = context.comfy.server;
  if (!isLoopback)
    throw new Refusal("unsupported", `${url} is not an address of this machine, so ComfyUI cannot be started here.`);
  const script = install.launchScript;
  if (!script) await requireUnsupervised(root);
  else if (!existsSync(script))
    throw new Refusal("bad_setting", `COMFYUI_LAUNCH_SCRIPT is ${script}, which does not exist.`);
  else if (!/\.py$/i.test(script)) return scriptCommand(script, process.platform);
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
