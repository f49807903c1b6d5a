// Programs that start ComfyUI themselves, with their own flags and folders, and expect to be the only ones who do.
import { readFile, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { Refusal } from "../../../base/errors.ts";
import { rootsOf } from "../../../services/comfy/folder.ts";
import type { Context } from "../../../services/context.ts";

interface Supervisor {
  name: string;
  owns(root: string): Promise<boolean>;
  /** What the user does to start its ComfyUI. */
  toStart: string;
  /** It starts ComfyUI again when that exits after leaving a `.reboot` file, as the bridge and Manager do. */
  restartsOnRequest: boolean;
}

/** Another program's file that cannot be read says nothing. */
const textOf = (...path: string[]): Promise<string> => readFile(join(...path), "utf8").catch(() => "");

const COMFY_CLI_HOME: Partial<Record<NodeJS.Platform, string>> = {
  win32: "AppData/Local",
  darwin: "Library/Application Support",
};

const SUPERVISORS: Supervisor[] = [
  {
    name: "Comfy Desktop",
    owns: async (root) => (await textOf(root, ".comfy_environment")).startsWith("local-desktop"),
    toStart: "launch it in that app",
    restartsOnRequest: true,
  },
  {
    name: "Stability Matrix",
    owns: async (root) =>
      basename(dirname(root)) === "Packages" &&
      (await textOf(root, "../../settings.json")).includes('"InstalledPackages"'),
    toStart: "launch it in that app",
    restartsOnRequest: false,
  },
  {
    name: "comfy-cli",
    async owns(root) {
      const config = await textOf(homedir(), COMFY_CLI_HOME[process.platform] ?? ".config", "comfy-cli/config.ini");
      const workspace = config.match(/^default_workspace *= *(.+)/m)?.[1];
      return Boolean(workspace) && (await realpath(workspace as string).catch(() => undefined)) === root;
    },
    toStart: "run `comfy launch --background`",
    restartsOnRequest: true,
  },
];

async function supervisorOf(root: string): Promise<Supervisor | undefined> {
  for (const supervisor of SUPERVISORS) if (await supervisor.owns(root)) return supervisor;
  return undefined;
}

export async function requireUnsupervised(root: string): Promise<void> {
  const supervisor = await supervisorOf(root);
  if (!supervisor) return;
  throw new Refusal(
    "not_allowed",
    `${root} belongs to ${supervisor.name}, which starts it with flags and folders of its own. Ask the user to ${supervisor.toStart}. To start it without ${supervisor.name}, they can set COMFYUI_LAUNCH_SCRIPT to its main.py.`,
  );
}

/**
 * On Windows a ComfyUI that restarts itself becomes a new process. A supervisor that does not expect this sees it end,
 * while a copy that it cannot stop holds the port.
 */
export async function requireSelfRestartIsSafe({ comfy }: Context, platform = process.platform): Promise<void> {
  if (platform !== "win32" || !comfy.server.isLoopback) return;
  for (const root of (await rootsOf(comfy).catch(() => undefined)) ?? []) {
    const supervisor = await supervisorOf(root);
    if (supervisor?.restartsOnRequest === false)
      throw new Refusal(
        "not_allowed",
        `This ComfyUI belongs to ${supervisor.name}, which would lose hold of it in a restart from outside. Ask the user to restart it in that app.`,
      );
  }
}
