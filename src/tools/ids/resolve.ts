// From an id, or its first characters, to the work that it names.
import { Refusal } from "../../base/errors.ts";
import { listSome, quote } from "../../base/text.ts";
import { isLast } from "../../features/runs/find.ts";
import type { Context } from "../../services/context.ts";
import type { IdKind } from "../../services/work/kind.ts";
import { ID_KINDS } from "../registry.ts";

const SHORTEST_PREFIX = 8;

type KindName = keyof typeof ID_KINDS;

/** An id that no record of ours has goes to the kind `otherwise`, as ComfyUI may know a job that we do not. */
export async function resolveId(
  given: string,
  otherwise: KindName,
  context: Context,
): Promise<{ id: string; name: KindName; kind: IdKind }> {
  const found = await Promise.all(
    (Object.keys(ID_KINDS) as KindName[]).map(async (name) => {
      const kind = await ID_KINDS[name]();
      // A state folder that cannot be read must not keep anyone from a job.
      const ids = await kind.find(given, context).catch(() => []);
      return ids.map((id) => ({ id, name, kind }));
    }),
  );
  const exact = found.flat().find(({ id }) => id === given);
  if (exact) return exact;
  const matches = given.length < SHORTEST_PREFIX && !isLast(given) ? [] : found.flat();
  if (matches.length > 1) {
    const ids = listSome(matches.map(({ id }) => id));
    throw new Refusal("ambiguous", `${quote(given)} begins several ids: ${ids}. Give one whole.`);
  }
  return matches[0] ?? { id: given, name: otherwise, kind: await ID_KINDS[otherwise]() };
}
