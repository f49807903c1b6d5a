// Reading the favourite workflows again, and storing what their tools now look like.
import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../../base/errors.ts";
import { parseJson, stringifyJson } from "../../base/json.ts";
import { redactJson } from "../../base/secrets.ts";
import { quote } from "../../base/text.ts";
import { favouriteRefs, MOST_FAVOURITES, readFavourites } from "../../features/describe/favourites.ts";
import type { Context } from "../../services/context.ts";
import { toolNamesFor } from "./names.ts";
import { describeRun, type StoredTools, storedTools, storeTools } from "./stored.ts";
import { argumentsOf } from "./tool.ts";

/** True if they have changed. Refuses while the server is away, which leaves them as they were. */
export async function refreshTools(context: Context): Promise<boolean> {
  const refs = await favouriteRefs(context);
  const names = toolNamesFor(refs);
  const found: StoredTools = { tools: [], problems: [] };
  if (refs.length > MOST_FAVOURITES)
    found.problems.push(
      `COMFYUI_WORKFLOW_TOOLS names ${refs.length} workflows. Only the first ${MOST_FAVOURITES} are listed.`,
    );
  for (const [index, favourite] of (await readFavourites(refs.slice(0, MOST_FAVOURITES), context)).entries()) {
    if (favourite instanceof Refusal) {
      found.problems.push(`COMFYUI_WORKFLOW_TOOLS: ${favourite.message}`);
      continue;
    }
    const about = favourite.about ? ` Its author says: ${quote(favourite.about.replace(/\s+/g, " ").trim(), 400)}` : "";
    const properties = Object.fromEntries(argumentsOf(favourite).map(({ name, schema }) => [name, schema]));
    found.tools.push({ name: names[index] as string, description: describeRun(favourite.ref) + about, properties });
  }
  const tools = parseJson(redactJson(stringifyJson(found), context.settings)) as StoredTools;
  if (isDeepStrictEqual(tools, await storedTools(context))) return false;
  await storeTools(tools, context);
  return true;
}
