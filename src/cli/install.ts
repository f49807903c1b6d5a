// `install`: from a downloaded file to working clients.
import { existsSync } from "node:fs";
import { chmod, copyFile, mkdir, readdir, realpath, rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf, Refusal } from "../base/errors.ts";
import { move, remove } from "../base/files.ts";
import { type Command, compiledBinary, selfCommand } from "../base/runtime/self.ts";
import { loadSettings } from "../base/settings.ts";
import { foldersOnPath, type Machine, pathsOf, placesOf, thisMachine } from "../features/clients/machine.ts";
import { type ConfigureOptions, configure } from "./configure.ts";
import { type ClientOptions, configureClients } from "./configure-clients.ts";
import { installBridge } from "./install-bridge.ts";
import type { Dialog } from "./setup/dialog.ts";

export interface InstallOptions extends ConfigureOptions, Pick<ClientOptions, "client"> {
  dir?: string;
  bridge?: boolean;
}

/** Where the program goes. Neither place needs an administrator. */
export function lastingPath(machine: Machine, dir?: string): string {
  const { windows, home, localAppData } = placesOf(machine);
  const folder = dir ?? (windows ? `${localAppData}/Programs/comfy-easel` : `${home}/.local/bin`);
  return pathsOf(machine).resolve(machine.cwd, folder, windows ? "comfy-easel.exe" : "comfy-easel");
}

/** Windows lets a running program be renamed, but not replaced. Several generations of it may be running. */
async function replaceRunning(fresh: string, target: string): Promise<void> {
  const old = `${target}.${Date.now()}.old`;
  await move(target, old);
  await move(fresh, target).catch(async (error: unknown) => {
    await move(old, target);
    throw error;
  });
}

/** One that still runs cannot be deleted, and is left for the next install. */
async function removeOldCopies(target: string): Promise<void> {
  for (const name of await readdir(dirname(target))) {
    if (name.replace(/(\.\d+)?\.old$/, "/") === `${basename(target)}/`)
      await rm(join(dirname(target), name)).catch(() => {});
  }
}

/** By renaming, because a client may be running the old copy. */
async function replaceProgram(source: string, target: string): Promise<void> {
  const fresh = join(dirname(target), `.comfy-easel-${process.pid}`);
  await mkdir(dirname(target), { recursive: true });
  try {
    await copyFile(source, fresh);
    await chmod(fresh, 0o755);
    await (process.platform === "win32" && existsSync(target) ? replaceRunning : move)(fresh, target);
  } finally {
    await remove(fresh);
  }
}

/** Returns the command that clients are to start. Source stays where it is. */
async function settle(dialog: Dialog, dir: string | undefined): Promise<Command> {
  const binary = compiledBinary();
  if (!binary) return selfCommand();
  const t = dialog.t.install;
  const machine = thisMachine();
  const target = lastingPath(machine, dir);
  if ((await realpath(target).catch(() => undefined)) === (await realpath(binary))) {
    dialog.report("ok", t.inPlace(target));
  } else {
    await replaceProgram(binary, target).catch((error) => {
      throw new Refusal("system", t.cannotCopy(target, messageOf(error)));
    });
    dialog.report("ok", t.copied(target));
  }
  await removeOldCopies(target);
  const onPath = foldersOnPath(machine).some((folder) => resolve(folder) === dirname(target));
  if (!onPath) dialog.report("note", t.notOnPath(dirname(target)));
  return [target];
}

async function offerBridge(dialog: Dialog): Promise<void> {
  const t = dialog.t.install;
  if (!loadSettings().COMFYUI_ROOT) return dialog.report("note", t.bridgeLater);
  if (!dialog.canAsk || (await dialog.confirm(t.bridge, true))) await installBridge(dialog);
}

export async function install(dialog: Dialog, options: InstallOptions): Promise<void> {
  dialog.needAnswers();
  const command = await settle(dialog, options.dir);
  await configure(dialog, { ...options, everything: true });
  await configureClients(dialog, { client: options.client }, command);
  if (options.bridge !== false) await dialog.attempt(() => offerBridge(dialog));
  dialog.say(dialog.reported.fault + dialog.reported.todo > 0 ? dialog.t.install.partly : dialog.t.install.done);
}
