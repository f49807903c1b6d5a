// `doctor`: checks each link from a client's config to the browser tab, and names the fix. It changes nothing.

import { existsSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { messageOf } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { selfCommand } from "../base/runtime/self.ts";
import { DEFAULT_SERVER, splitVariable } from "../base/server-names.ts";
import { loadSettings, SETTING_NAMES, type Settings } from "../base/settings.ts";
import { NAME, VERSION } from "../base/version.ts";
import { NODE_FOLDER } from "../bridge/files.ts";
import { customNodesIn } from "../features/canvas/install.ts";
import { checkBridge } from "../features/canvas/status.ts";
import { readConfig } from "../features/clients/change.ts";
import { isOurs, launchIn, launchOf } from "../features/clients/entry.ts";
import { configFile, isInstalled, type Scope } from "../features/clients/locate.ts";
import { thisMachine } from "../features/clients/machine.ts";
import { CannotEdit } from "../features/clients/merge.ts";
import { CLIENT_IDS, CLIENTS, type ClientId, type Launch } from "../features/clients/table.ts";
import { Comfy } from "../services/comfy/index.ts";
import { findBrowser } from "../services/editor/find-browser.ts";
import { TOOLS } from "../tools/registry.ts";
import { selectTools } from "../tools/selection.ts";
import { describeBridge } from "../tools/wording/bridge.ts";
import { explain } from "./configure-clients.ts";
import { isSecret, isSetting, rootFault } from "./setup/answers.ts";
import type { Dialog } from "./setup/dialog.ts";
import { storedValues } from "./setup/draft.ts";
import { contact } from "./setup/find-comfy.ts";
import { countTools, environmentOf } from "./setup/handshake.ts";

async function checkSettings(dialog: Dialog, settings: Settings): Promise<void> {
  const { file } = settings;
  const problems = [...settings.problems, ...selectTools(TOOLS, settings).problems];
  const t = dialog.t.doctor;
  if (problems.length === 0) dialog.report("ok", t.settings(file));
  for (const problem of problems) dialog.report("fault", dialog.t.relay(problem));
  const stored = await storedValues(file);
  const holdsSecrets = Object.entries(stored).some(([variable, value]) => {
    const [name] = splitVariable(variable);
    return value && isSetting(name) && isSecret(name);
  });
  if (holdsSecrets && process.platform !== "win32" && statSync(file).mode & 0o077)
    dialog.report("fault", t.exposed(file));
  const onlyHere = SETTING_NAMES.filter((name) => process.env[name] && !stored[name]);
  if (onlyHere.length > 0) dialog.report("note", t.onlyHere(onlyHere.join(", ")));
}

/** Returns how the client starts us, if it does. `started` remembers each command, which is tried once. */
async function checkClient(
  dialog: Dialog,
  id: ClientId,
  scope: Scope,
  started: Map<string, Promise<number>>,
): Promise<Launch | undefined> {
  const client = CLIENTS[id];
  const machine = thisMachine();
  const file = configFile(client, scope, machine);
  if (!file || !(scope === "user" ? isInstalled(client, machine) : existsSync(file))) return undefined;
  const t = dialog.t.doctor;
  const report: Dialog["report"] = (level, text) => dialog.report(level, `${client.name}: ${text}`);
  const fix = t.reconnect(`--client ${id}${scope === "project" ? " --scope project" : ""}`);

  const config = await readConfig(client, file).catch((error: unknown) => {
    if (!(error instanceof CannotEdit)) throw error;
    report("fault", `${file}: ${explain(dialog.t, error)}.`);
  });
  if (!config) return undefined;
  const { entry } = config;
  const launch = launchIn(config);
  if (!launch || !isOurs(launch, launchOf(selfCommand(), {}))) {
    if (scope === "user") report("note", `${entry ? `${dialog.t.clients.foreign(file)}.` : t.notConnected} ${fix}`);
    return undefined;
  }

  if (isObject(entry) && (entry.enabled === false || entry.disabled === true)) report("note", t.disabled(file));
  else if (isAbsolute(launch.command) && !existsSync(launch.command))
    report("fault", `${t.gone(launch.command)} ${fix}`);
  // A project's file may have come with a stranger's repository.
  else if (scope === "project") report("ok", t.inProject(file));
  else {
    const key = JSON.stringify(launch);
    const tools = started.get(key) ?? countTools(launch);
    started.set(key, tools);
    await tools.then(
      (count) => report("ok", t.starts(count)),
      (error) => report("fault", `${t.silent(messageOf(error))} ${fix}`),
    );
  }
  return launch;
}

async function checkCanvas(dialog: Dialog, settings: Settings): Promise<void> {
  const t = dialog.t.doctor;
  const comfy = new Comfy(settings);
  if (comfy.server.dialect !== "comfyui") return;
  const bridge = await checkBridge({ settings, comfy }).finally(() => comfy.close());
  const { state, tabs } = bridge;
  if (state === "no_node") {
    const { root } = comfy.server.install;
    const nodes = root && customNodesIn(root);
    return dialog.report("note", nodes && existsSync(join(nodes, NODE_FOLDER)) ? t.bridgeNotLoaded : t.noBridge);
  }
  if (state !== "ready" && state !== "no_tab")
    return dialog.report("fault", state === "token" ? t.bridgeToken : describeBridge(bridge));
  dialog.report("ok", t.bridge);
  if (state === "ready") dialog.report("ok", t.tabs(tabs.length));
  else dialog.report("note", t.noTab(comfy.server.url));
}

function checkBrowser(dialog: Dialog, settings: Settings): void {
  const t = dialog.t.doctor;
  const browser = findBrowser(settings);
  if (browser.state === "found") dialog.report("ok", t.browser(browser.path));
  else if (browser.state === "misplaced") dialog.report("fault", t.browserGone(browser.path));
  else dialog.report("note", browser.state === "off" ? t.browserOff : t.noBrowser);
}

async function checkServer(dialog: Dialog, settings: Settings): Promise<void> {
  const { doctor: t, configure } = dialog.t;
  const server = await contact(settings);
  if (server.state === "found") dialog.report("ok", configure.found(server.version, server.url));
  else if (server.state === "locked") dialog.report("fault", t.locked(server.url));
  else dialog.report("fault", `${t.down(server.url)} ${dialog.t.relay(server.why ?? "")}`);
  if (server.state === "found" && server.savedFault) dialog.report("fault", dialog.t.relay(server.savedFault));

  const root = settings.COMFYUI_ROOT;
  const fault = root && rootFault(dialog.t, root);
  if (fault) dialog.report("fault", `${fault} ${t.reconfigure}`);
  else dialog.report(root ? "ok" : "note", root ? t.root(root) : t.noRoot);
  if (settings.serverName === DEFAULT_SERVER) checkBrowser(dialog, settings);
  if (server.state === "found") await checkCanvas(dialog, settings);
}

async function checkServers(dialog: Dialog, settings: Settings): Promise<void> {
  if (settings.MOCK) return dialog.report("note", dialog.t.doctor.mock);
  for (const name of settings.serverNames) {
    if (name !== DEFAULT_SERVER) dialog.say(`--server ${name}`);
    await checkServer(dialog, settings.ofServer(name));
  }
}

export async function doctor(dialog: Dialog): Promise<void> {
  const t = dialog.t.doctor;
  dialog.say(`${NAME} ${VERSION}: ${selfCommand().join(" ")}`);
  await dialog.attempt(() => checkSettings(dialog, loadSettings()));

  const started = new Map<string, Promise<number>>();
  const launches: Launch[] = [];
  let connected = false;
  for (const id of CLIENT_IDS) {
    const launch = await checkClient(dialog, id, "user", started);
    if (launch) launches.push(launch);
    if ((await checkClient(dialog, id, "project", started)) || launch) connected = true;
  }
  if (!connected) dialog.report("fault", t.noClients);

  // An entry's own variables win over the file, so each client may be talking to another ComfyUI.
  const checked = new Set<string>();
  for (const env of launches.length > 0 ? launches.map(environmentOf) : [process.env]) {
    await dialog.attempt(async () => {
      const key = JSON.stringify(SETTING_NAMES.map((name) => env[name]).concat(env.COMFYUI_CONFIG_DIR));
      if (checked.has(key)) return;
      checked.add(key);
      await checkServers(dialog, loadSettings(env));
    });
  }
  dialog.say(dialog.reported.fault > 0 ? t.faults(dialog.reported.fault) : t.healthy);
}
