// Enabling and disabling an installed node pack.
import { Refusal } from "../../base/errors.ts";
import type { Context } from "../../services/context.ts";
import { exclusively } from "./journal.ts";
import { findRoot } from "./locate.ts";
import { moveNodePack, placeFor } from "./node-pack/toggle.ts";
import { copiesOf, listNodePacks, type NodePack, requireNodePack } from "./node-packs.ts";
import { type Relation, relationTo } from "./relation.ts";

export type Toggled =
  { changed: false; nodePack: NodePack } | { changed: true; nodePack: NodePack; relation: Relation };

/** `version` chooses among several disabled copies. */
export async function setEnabled(
  { id, version }: { id: string; version?: string },
  enabled: boolean,
  context: Context,
): Promise<Toggled> {
  const root = await findRoot(context);
  return exclusively(root, async () => {
    const nodePacks = await listNodePacks(context);
    const first = requireNodePack(id, nodePacks);
    const copies = copiesOf(id, nodePacks);
    const matching = copies.filter((each) => !version || each.version === version);
    const onlyMatch = matching.length === 1 ? matching[0] : undefined;
    const nodePack = first.enabled ? matching.find((each) => each.enabled) : onlyMatch;
    if (first.enabled === enabled && (nodePack || !enabled)) return { changed: false, nodePack: first };
    if (!nodePack) {
      const fix = first.enabled ? "Disable the first, then enable" : "Enable";
      const paths = copies.map(({ path }) => path).join(", ");
      throw new Refusal("ambiguous", `On disk: ${paths}. ${fix} one by version or folder name.`);
    }
    const path = await placeFor(nodePack, enabled);
    await moveNodePack(nodePack, path);
    return { changed: true, nodePack: { ...nodePack, path, enabled }, relation: await relationTo(root, context) };
  });
}
