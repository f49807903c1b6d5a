// One look at the whole install, which every plan starts from.

import { Refusal } from "../../base/errors.ts";
import type { Context } from "../../services/context.ts";
import { Checkpoints } from "./checkpoints.ts";
import { Journal } from "./journal.ts";
import { findPython, findRoot } from "./locate.ts";
import { listNodePacks, type NodePack } from "./node-packs.ts";
import type { Inventory } from "./python/inventory.ts";
import { type Relation, relationTo, wrongPython } from "./server.ts";

export interface Local {
  root: string;
  inventory: Inventory;
  packs: NodePack[];
  relation: Relation;
  checkpoints: Checkpoints;
  journal: Journal;
}

export async function readLocal(context: Context): Promise<Local> {
  const root = await findRoot(context);
  const [inventory, packs, relation] = await Promise.all([
    findPython(root, context),
    listNodePacks(context),
    relationTo(root, context),
  ]);
  const { state } = context;
  return {
    root,
    inventory,
    packs,
    relation,
    checkpoints: new Checkpoints(root, state),
    journal: new Journal(root, state),
  };
}

/** Refuses an interpreter that is not the one ComfyUI is seen to run on. */
export async function readForChange(context: Context): Promise<Local> {
  const local = await readLocal(context);
  const fault = wrongPython(local.relation, local.inventory);
  if (fault) throw new Refusal("bad_setting", fault);
  return local;
}
