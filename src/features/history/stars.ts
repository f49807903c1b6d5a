import type { Context } from "../../services/context.ts";
import { requireRun } from "../runs/find.ts";

export function isStarred(id: string, { state }: Context): boolean {
  return state.database.get("SELECT 1 FROM stars WHERE id = ?", id) !== undefined;
}

/** Marks a result, or unmarks it, for the search word `starred`. Gives its whole id. */
export async function setStar(given: string, isStarred: boolean, context: Context): Promise<string> {
  const { id } = await requireRun(given, context);
  context.state.database.run(
    isStarred ? "INSERT OR IGNORE INTO stars VALUES (?)" : "DELETE FROM stars WHERE id = ?",
    id,
  );
  return id;
}
