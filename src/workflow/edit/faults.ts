// What an edit has broken.
import type { Catalogue } from "../catalogue.ts";
import type { Document } from "../document.ts";
import { prepare } from "../parameters/index.ts";

async function faultsOf(document: Document, catalogue: Catalogue): Promise<string[]> {
  const { problems } = await prepare(document, catalogue, { overrides: {}, seeds: "keep" });
  return problems.map(({ message }) => message);
}

/** Packing and unpacking change ids, and do not make an old fault a new one. */
const withoutIds = (message: string): string => message.replace(/\b\d+(:\d+)*\b/g, "");

/** Why a run would be refused now: the reasons that are new, and how many others there already were. */
export async function newFaults(
  before: Document,
  after: Document,
  catalogue: Catalogue,
): Promise<{ added: string[]; earlier: number }> {
  const now = await faultsOf(after, catalogue);
  const old = new Set(now.length ? await faultsOf(before, catalogue) : []);
  const changed = now.filter((message) => !old.delete(message));
  const gone = Map.groupBy(old, withoutIds);
  const added = changed.filter((message) => !gone.get(withoutIds(message))?.pop());
  return { added, earlier: now.length - added.length };
}
