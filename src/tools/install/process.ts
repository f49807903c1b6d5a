import * as z from "zod";
import { formatBytes, lines } from "../../base/text.ts";
import {
  canStop,
  jobsAtRisk,
  riskOfStopping,
  type Started,
  startComfy,
  stopOurs,
} from "../../features/install/process/control.ts";
import { type Freed, freeMemory } from "../../features/install/process/memory.ts";
import { requireRestartable, restartComfy } from "../../features/install/process/restart.ts";
import { type Proposed, propose } from "../../services/consent/proposal.ts";
import type { Context, Reply } from "../../services/context.ts";
import { runTask } from "../../services/work/task.ts";
import { confirm, waitArguments } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { describeJobsAtRisk, wordStart } from "../wording/process.ts";
import starting from "../work/start.ts";

const devices = z.array(z.looseObject({ name: z.string(), vram_total: z.number(), vram_free: z.number() }));

export default defineTool({
  description: "Start, stop or restart ComfyUI and wait for it, or unload its models. Stops only one that it started.",
  effect: "changes",
  input: { action: z.enum(["start", "stop", "restart", "free_memory"]), timeout: waitArguments.timeout, confirm },
  output: z.union([
    z.object({
      state: z.enum(["running", "starting", "stopped"]),
      id: z.string().optional(),
      pid: z.number().optional(),
      failed_packs: z.array(z.string()).optional(),
    }),
    z.object({ before: devices, after: devices }),
    z.object({ deferred: z.literal(true) }),
  ]),
  async run({ action, timeout }, context) {
    switch (action) {
      case "start":
        return reportStart(await startComfy(context, { timeout }), context);
      case "restart":
        await requireRestartable(context);
        return askIfJobs("Restart", context, async () => reportStart(await restartComfy(context, timeout), context));
      case "stop":
        if (await canStop(context)) return askIfJobs("Stop", context, () => stop(context));
        return { text: `ComfyUI is not running at ${context.comfy.server.url}.`, data: { state: "stopped" } };
      case "free_memory": {
        const freed = await freeMemory(context);
        return { text: describeFreed(freed), data: freed };
      }
    }
  },
});

/** A start that is not over gets an id. */
async function reportStart(started: Started, context: Context): Promise<Reply> {
  const reply = wordStart(started, context);
  if (started.state !== "starting") return reply;
  const task = {
    title: `starting ComfyUI (pid ${started.pid})`,
    input: started.pid,
    ifCancelled: "It is stopped, unless it was already up.",
  };
  const { id } = await runTask(starting, task, context, 0);
  return {
    text: lines(reply.text, `To give up, call comfyui_interrupt_workflow with "${id}".`),
    data: { id, ...reply.data },
  };
}

/** Goes ahead at once if no job would be lost. */
async function askIfJobs(verb: string, context: Context, proceed: () => Promise<Reply>): Promise<Proposed<Reply>> {
  const jobs = await jobsAtRisk(context);
  if (!jobs) return proceed();
  const { url, key } = context.comfy.server;
  return propose({
    risks: [await riskOfStopping(jobs, context)],
    plan: `${verb} ComfyUI at ${url}. ${describeJobsAtRisk(jobs)}`,
    subject: [verb, key, jobs],
    proceed,
  });
}

async function stop(context: Context): Promise<Reply> {
  const pid = (await stopOurs(context))?.pid;
  return { text: `Stopped ComfyUI (pid ${pid}) and all that it had started.`, data: { state: "stopped", pid } };
}

function describeFreed(freed: Freed): string {
  if ("deferred" in freed) return "Models will be unloaded when the running job ends.";
  const report = freed.after.map(({ name, vram_free, vram_total }, index) => {
    const was = formatBytes(freed.before[index]?.vram_free ?? 0);
    return `${name}: ${formatBytes(vram_free)} of ${formatBytes(vram_total)} free, was ${was}`;
  });
  return lines("Asked ComfyUI to unload its models and caches.", ...report);
}
