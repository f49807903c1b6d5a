import { pageArguments } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { text } from "./arguments.ts";

export default defineTool({
  description:
    "Installed node packs, and whether each loaded. query searches the Comfy Registry instead. id describes one, with any import error.",
  effect: "reads",
  reachesInternet: true,
  input: { query: text, id: text, ...pageArguments },
  run: async (args, context) => (await import("../../features/node-packs/find.ts")).findExtensions(args, context),
});
