import { Refusal } from "../../base/errors.ts";
import { findNodePack, listInstalled, searchRegistry } from "../../features/node-packs/find.ts";
import { pageArguments } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import {
  nodePacksSchema,
  wordInstalled,
  wordInstalledList,
  wordMatches,
  wordPublished,
} from "../wording/node-packs.ts";
import { text } from "./arguments.ts";

export default defineTool({
  description:
    "Installed node packs, and whether each loaded. query searches the Comfy Registry instead. id describes one, with any import error.",
  effect: "reads",
  reachesInternet: true,
  input: { query: text, id: text, ...pageArguments },
  output: nodePacksSchema,
  async run({ query, id, ...page }, context) {
    if (query && id)
      throw new Refusal("invalid_argument", "Give query to search the Registry, or id for one pack, but not both.");
    if (query) {
      const { limit = 8, offset = 0 } = page;
      return wordMatches(await searchRegistry(query, { limit, offset }, context), query, offset + limit);
    }
    if (!id) return wordInstalledList(await listInstalled(context), page);
    const found = await findNodePack(id, context);
    return "listing" in found ? wordPublished(found) : wordInstalled(found);
  },
});
