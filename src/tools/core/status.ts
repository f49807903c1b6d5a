import { selectTools } from "../selection.ts";
import { defineTool } from "../tool.ts";

export default defineTool({
  name: "status",
  group: "core",
  description: "Whether ComfyUI is up, its devices and queue, and any set-up problem. Not needed before a run.",
  effect: "reads",
  input: {},
  async run(_args, context) {
    const [{ status }, { TOOLS }] = await Promise.all([import("../../overview/status.ts"), import("../index.ts")]);
    const { off, problems } = selectTools(TOOLS, context.settings);
    return status({ switchedOff: off.map((tool) => tool.name), problems }, context);
  },
});
