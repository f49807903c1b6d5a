import { pageArguments } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { text } from "./arguments.ts";

export default defineTool({
  name: "find_extensions",
  group: "install",
  description:
    "Node packs. query searches the Comfy Registry. id describes one, with its import error if it failed to load. Neither: those installed.",
  effect: "reads",
  reachesInternet: true,
  input: { query: text, id: text, ...pageArguments },
  run: async (args, context) => (await import("../../host/extensions.ts")).findExtensions(args, context),
});
