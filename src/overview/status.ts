// One look at everything that a call depends on.
import type { Context, Reply } from "../context.ts";
import { Refusal, unlessRefused } from "../errors.ts";
import { formatBytes, lines, listSome } from "../text.ts";
import { NAME, VERSION } from "../version.ts";

const ANSWER_WITHIN_MS = 5000;

export async function status(tools: { switchedOff: string[]; problems: string[] }, context: Context): Promise<Reply> {
  const { settings, workspace } = context;
  const server = await describeServer(context).catch((error: unknown): Reply => {
    if (error instanceof Refusal) return { text: error.message, data: { reachable: false } };
    throw error;
  });
  const problems = [...settings.problems, ...tools.problems].filter((problem) => problem !== server.text);
  if (settings.fileChanged())
    problems.push(`${settings.file} has changed since this server started. Restart it to apply that.`);
  const root = unlessRefused(() => workspace.root);
  return {
    text: lines(
      server.text,
      `${NAME} ${VERSION}${root ? `, workspace ${root}` : ""}`,
      tools.switchedOff.length && `Switched off by COMFYUI_TOOLS: ${tools.switchedOff.join(", ")}`,
      ...problems.map((problem) => `Problem: ${problem}`),
    ),
    data: { ...server.data, version: VERSION, workspace: root, switched_off: tools.switchedOff, problems },
  };
}

async function describeServer({ comfy, settings }: Context): Promise<Reply> {
  const { system, devices = [] } = await comfy.stats(ANSWER_WITHIN_MS);
  const queue = await comfy.jobs.queue();
  const running = queue.filter((job) => job.state === "running").map((job) => job.id);
  const pending = queue.filter((job) => job.state === "pending").map((job) => job.id);
  const name = settings.MOCK ? "Mock ComfyUI" : comfy.http.isCloud ? "Comfy Cloud" : "ComfyUI";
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
    ),
    data: { reachable: true, url: comfy.http.url, comfyui_version: system.comfyui_version, devices, running, pending },
  };
}
