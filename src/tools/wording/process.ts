// Words for starting and stopping ComfyUI.
import { formatSeconds, lines, listSome, quote } from "../../base/text.ts";
import type { JobsAtRisk, Started } from "../../features/install/process/control.ts";
import { lastLines } from "../../features/install/program.ts";
import type { Context, Reply } from "../../services/context.ts";

export function describeJobsAtRisk(jobs: JobsAtRisk): string {
  return jobs === "unknown"
    ? "Its queue cannot be read, so jobs may be lost."
    : `The jobs in its queue will be lost: ${listSome(jobs, 3)}.`;
}

export function wordStart(started: Started, { comfy, oneShot }: Context): Reply {
  const { url } = comfy.server;
  if (started.state === "already_running")
    return { text: `ComfyUI is already running at ${url}.`, data: { state: "running" } };
  const { pid } = started;
  const time = formatSeconds(started.seconds);
  if (started.state === "starting") {
    return {
      text: lines(
        `ComfyUI (pid ${pid}) does not answer at ${url} yet, after ${time}. To wait longer, call comfyui_process with action start.`,
        lastLines(started.lastOutput, 4),
      ),
      data: { state: "starting", pid },
    };
  }
  const failed = started.failedImports.map(({ name, error }) => `${name} (${quote(error)})`);
  return {
    text: lines(
      `ComfyUI is up at ${url} after ${time}${pid ? `, pid ${pid}` : ""}.`,
      pid && oneShot && "It runs until it is stopped with action stop.",
      failed.length && `Packs that failed to import: ${listSome(failed, 5)}. See comfyui_find_extensions.`,
    ),
    data: { state: "running", pid, failed_packs: started.failedImports.map(({ name }) => name) },
  };
}
