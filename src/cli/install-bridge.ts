// `install-bridge` and `uninstall-bridge`: the custom node through which we reach the open editor.

import { resolve } from "node:path";
import { Refusal } from "../base/errors.ts";
import { typedPath } from "../base/setting-values.ts";
import { loadSettings, type Settings } from "../base/settings.ts";
import { customNodesIn, removeNode, writeNode } from "../features/canvas/install.ts";
import { checkBridge } from "../features/canvas/status.ts";
import { Comfy } from "../services/comfy/index.ts";
import { settingsOfServer } from "../services/servers.ts";
import type { Dialog } from "./setup/dialog.ts";
import { ru } from "./texts/ru.ts";

export interface BridgeOptions {
  root?: string;
  out?: string;
  server?: string;
}

const EN = {
  noRoot:
    "ComfyUI's folder is not known. Pass --root <folder>, or for a ComfyUI on another machine --out <folder>, and copy the result there.",
  noCustomNodes: (root: string) => `${root} has no custom_nodes folder. Is it ComfyUI's folder?`,
  written: (folder: string) => `The canvas bridge is in ${folder}.`,
  copy: "Copy that folder into custom_nodes on ComfyUI's machine.",
  restart: "Restart ComfyUI, then reload its browser tab.",
  removed: (folder: string) => `Removed ${folder}. It stays active until ComfyUI is restarted.`,
  absent: (folder: string) => `There is no canvas bridge in ${folder}.`,
};

const RU: typeof EN = {
  noRoot:
    "Папка ComfyUI неизвестна. Укажите --root <папка>, а если ComfyUI на другой машине — --out <папка>, и скопируйте результат туда.",
  noCustomNodes: (root) => `В ${root} нет папки custom_nodes. Это точно папка ComfyUI?`,
  written: (folder) => `Мост к холсту записан в ${folder}.`,
  copy: "Скопируйте эту папку в custom_nodes на машине с ComfyUI.",
  restart: "Перезапустите ComfyUI, затем обновите его вкладку в браузере.",
  removed: (folder) => `Папка ${folder} удалена. Мост работает до перезапуска ComfyUI.`,
  absent: (folder) => `В ${folder} нет моста к холсту.`,
};

const textsOf = (dialog: Dialog): typeof EN => (dialog.t === ru ? RU : EN);

function customNodes(t: typeof EN, given: string | undefined, settings: Settings): string {
  const root = given ? resolve(typedPath(given)) : settings.COMFYUI_ROOT;
  if (!root) throw new Refusal("bad_setting", t.noRoot);
  const folder = customNodesIn(root);
  if (!folder) throw new Refusal("not_found", t.noCustomNodes(root));
  return folder;
}

async function isRunning(settings: Settings): Promise<boolean> {
  const report = await checkBridge({ settings, comfy: new Comfy(settings) }).catch(() => undefined);
  return report?.state === "ready" || report?.state === "no_tab";
}

export async function installBridge(dialog: Dialog, { root, out, server }: BridgeOptions = {}): Promise<void> {
  const t = textsOf(dialog);
  const settings = settingsOfServer(loadSettings(), server);
  const parent = out ? resolve(typedPath(out)) : customNodes(t, root, settings);
  dialog.report("ok", t.written(await writeNode(parent, settings)));
  if (out) dialog.report("todo", `${t.copy} ${t.restart}`);
  else if (root || !(await isRunning(settings))) dialog.report("todo", t.restart);
}

export async function uninstallBridge(dialog: Dialog, { root, server }: BridgeOptions = {}): Promise<void> {
  const t = textsOf(dialog);
  const parent = customNodes(t, root, settingsOfServer(loadSettings(), server));
  const removed = await removeNode(parent);
  dialog.report("ok", removed ? t.removed(removed) : t.absent(parent));
}
