// One look at everything that a call depends on.

import { Refusal, unlessRefused } from "../../base/errors.ts";
import { formatBytes, lines, listSome } from "../../base/text.ts";
import { NAME, VERSION } from "../../base/version.ts";
import { findManager } from "../../services/comfy/manager.ts";
import type { Context, Reply } from "../../services/context.ts";
import { runningTasks } from "../../services/work/tasks.ts";
import { describeBridge } from "../canvas/status.ts";
import { hostStatus } from "../install/status.ts";

const ANSWER_WITHIN_MS = 5000;

export async function status(tools: { switchedOff: string[]; problems: string[] }, context: Context): Promise<Reply> {
  const { settings, workspace } = context;
  const [server, host, tasks] = await Promise.all([
    describeServer(!tools.switchedOff.includes("canvas"), context).catch(asReply({ reachable: false })),
    hostStatus(context),
    runningTasks(context),
  ]);
  const problems = [...settings.problems, ...tools.problems].filter((problem) => problem !== server.text);
  if (settings.fileChanged())
    problems.push(`${settings.file} has changed since this server started. Restart it to apply that.`);
  const root = unlessRefused(() => workspace.root);
  return {
    text: lines(
      server.text,
      ...host,
      ...tasks.map((task) => `Under way: ${task}`),
      `${NAME} ${VERSION}${root ? `, workspace ${root}` : ""}`,
      tools.switchedOff.length && `Switched off by COMFYUI_TOOLS: ${tools.switchedOff.join(", ")}`,
      ...problems.map((problem) => `Problem: ${problem}`),
    ),
    data: { ...server.data, version: VERSION, workspace: root, tasks, switched_off: tools.switchedOff, problems },
  };
}

/** One part that fails must not hide the others. */
function asReply(data?: object): (error: unknown) => Reply {
  return (error) => {
    if (error instanceof Refusal) return { text: error.message, data };
    throw error;
  };
}

async function describeManager({ comfy }: Context): Promise<Reply> {
  const manager = (await findManager(comfy.http))?.version;
  return { text: `ComfyUI-Manager: ${manager ?? "not installed or not enabled"}`, data: { manager } };
}

async function describeServer(withCanvas: boolean, context: Context): Promise<Reply> {
  const { comfy, settings } = context;
  const { system, devices = [] } = await comfy.stats(ANSWER_WITHIN_MS);
  const isLocal = !comfy.http.isCloud;
  const [queue, manager, bridge] = await Promise.all([
    comfy.jobs.queue(),
    isLocal ? describeManager(context).catch(asReply()) : undefined,
    isLocal && withCanvas ? describeBridge(context).catch(asReply()) : undefined,
  ]);
  const running = queue.filter((job) => job.state === "running").map((job) => job.id);
  const pending = queue.filter((job) => job.state === "pending").map((job) => job.id);
  const name = settings.MOCK ? "Mock ComfyUI" : isLocal ? "ComfyUI" : "Comfy Cloud";
  return {
    text: lines(
      `${name} ${system.comfyui_version} at ${comfy.http.url}`,
      ...devices.map(
        (device) =>
          `Device: ${device.name}, ${formatBytes(device.vram_free)} of ${formatBytes(device.vram_total)} free`,
      ),
      queue.length
        ? `Queue: running ${listSome(running, 3) || "nothing"}; ${pending.length} pending ${listSome(pending, 3)}`.trim()
        : "Queue: empty",
      manager?.text,
      bridge?.text,
    ),
    data: {
      reachable: true,
      url: comfy.http.url,
      comfyui_version: system.comfyui_version,
      devices,
      running,
      pending,
      ...manager?.data,
      bridge,
    },
  };
}
