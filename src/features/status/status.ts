// One look at everything that a call depends on.

import { type FailureCode, Refusal, unlessRefused } from "../../base/errors.ts";
import { findManager } from "../../services/comfy/manager.ts";
import type { Context } from "../../services/context.ts";
import { type BrowserSearch, findBrowser } from "../../services/editor/find-browser.ts";
import { onServer } from "../../services/servers.ts";
import { type TaskRecord, tasksUnderWay } from "../../services/work/records.ts";
import { type BridgeCheck, checkBridge } from "../canvas/status.ts";
import { type InstallStatus, installStatus } from "../install/status.ts";

const ANSWER_WITHIN_MS = 5000;

/** Stands for a part that could not be checked, so that it does not hide the others. */
export interface FailedCheck {
  failure: { code: FailureCode; message: string };
}

export interface ServerStatus {
  kind: "comfyui" | "cloud" | "v2" | "mock";
  url: string;
  version?: string;
  devices: { name: string; vram_free: number; vram_total: number }[];
  /** Job ids. */
  running: string[];
  pending: string[];
  /** Set if they cannot be listed or read. */
  savedWorkflows?: FailedCheck;
  /** Without a version, Manager is absent. Only ComfyUI itself is asked. */
  manager?: { version?: string } | FailedCheck;
  bridge?: BridgeCheck | FailedCheck;
}

export interface OtherServer {
  name: string;
  server: ServerStatus | FailedCheck;
}

export interface Status {
  others: OtherServer[];
  server: ServerStatus | FailedCheck;
  install: InstallStatus;
  tasks: TaskRecord[];
  workspace?: string;
  /** For the hidden editor. Unset if its setting cannot be read. */
  browser?: BrowserSearch;
  /** Ledgers that were set aside. */
  damagedLedgers: string[];
}

export async function checkStatus({ withCanvas }: { withCanvas: boolean }, context: Context): Promise<Status> {
  const otherNames = context.servers.names.filter((name) => name !== context.settings.serverName);
  const checkOther = async (name: string): Promise<OtherServer> => ({
    name,
    server: await checkServer(false, onServer(name, context)).catch(asFailedCheck),
  });
  const [others, server, install, tasks] = await Promise.all([
    Promise.all(otherNames.map(checkOther)),
    checkServer(withCanvas, context).catch(asFailedCheck),
    installStatus(context),
    tasksUnderWay(context.state),
  ]);
  return {
    others,
    server,
    install,
    tasks,
    browser: unlessRefused(() => findBrowser(context.settings)),
    damagedLedgers: unlessRefused(() => context.state.database.damaged) ?? [],
    workspace: unlessRefused(() => context.workspace.root),
  };
}

function asFailedCheck(error: unknown): FailedCheck {
  if (error instanceof Refusal) return { failure: { code: error.code, message: error.message } };
  throw error;
}

async function checkServer(withCanvas: boolean, context: Context): Promise<ServerStatus> {
  const { comfy } = context;
  const { system, devices = [] } = await comfy.stats(ANSWER_WITHIN_MS);
  const { url, dialect, isMock } = comfy.server;
  const isPlain = dialect === "comfyui";
  const [queue, savedFault, manager, bridge] = await Promise.all([
    comfy.jobs.queue(),
    comfy.files.savedWorkflowsFault(),
    !isPlain ? undefined : findManager(comfy.http).then((found) => ({ version: found?.version }), asFailedCheck),
    !isPlain || !withCanvas ? undefined : checkBridge(context).catch(asFailedCheck),
  ]);
  const idsOf = (state: string): string[] => queue.filter((job) => job.state === state).map((job) => job.id);
  return {
    kind: isMock ? "mock" : dialect,
    url,
    version: system.comfyui_version,
    devices,
    running: idsOf("running"),
    pending: idsOf("pending"),
    savedWorkflows: savedFault && asFailedCheck(savedFault),
    manager,
    bridge,
  };
}
