import * as z from "zod";
import { confirm, waitArguments } from "../arguments.ts";
import { defineTool } from "../tool.ts";

export default defineTool({
  description: "Start, stop or restart ComfyUI and wait for it, or unload its models. Stops only one that it started.",
  effect: "changes",
  input: { action: z.enum(["start", "stop", "restart", "free_memory"]), timeout: waitArguments.timeout, confirm },
  async run({ action, timeout, confirm }, context) {
    if (action === "free_memory") return (await import("../../features/install/process/memory.ts")).freeMemory(context);
    if (action === "restart") {
      return (await import("../../features/install/process/restart.ts")).restartComfy(context, { confirm, timeout });
    }
    const { startComfy, stopComfy } = await import("../../features/install/process/control.ts");
    return action === "start" ? startComfy(context, timeout) : stopComfy(confirm, context);
  },
});
