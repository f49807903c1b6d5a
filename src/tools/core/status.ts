import { status } from "../../features/status/status.ts";
import { TOOLS } from "../registry.ts";
import { selectTools } from "../selection.ts";
import { defineTool } from "../tool.ts";

export default defineTool({
  description: "Whether ComfyUI is up, its devices and queue, and any set-up problem. Not needed before a run.",
  effect: "reads",
  input: {},
  async run(_args, context) {
    const { off, problems } = selectTools(TOOLS, context.settings);
    return status({ switchedOff: off.map((tool) => tool.name), problems }, context);
  },
});
