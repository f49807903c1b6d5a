// One look at the whole install, which every plan starts from.

import { Refusal } from "../../base/errors.ts";
import type { Context } from "../../services/context.ts";
import { Checkpoints } from "./checkpoints.ts";
import { Journal } from "./journal.ts";
import { findPython, findRoot } from "./locate.ts";
import { listNodePacks, type NodePack } from "./node-packs.ts";
import type { Inventory } from "./python/inventory.ts";
import { type Relation, relationTo } from "./relation.ts";

export interface Local {
  root: string;
  inventory: Inventory;
  nodePacks: NodePack[];
  relation: Relation;
  checkpoints: Checkpoints;
  journal: Journal;
}

export async function readLocal(context: Context): Promise<Local> {
  const root = await findRoot(context);
  const [inventory, nodePacks, relation] = await Promise.all([
    findPython(root, context),
    listNodePacks(context),
    relationTo(root, context),
  ]);
  const { state } = context;
  return {
    root,
    inventory,
    nodePacks,
    relation,
    checkpoints: new Checkpoints(root, state),
    journal: new Journal(root, state),
  };
}

/** Set if the interpreter is not the one that ComfyUI is seen to run on. */
export function wrongPython({ relation: { python }, inventory }: Local): Refusal | undefined {
  if (!python || python === inventory.version) return undefined;
  return new Refusal(
    "bad_setting",
    `ComfyUI runs on Python ${python}, but ${inventory.python} is ${inventory.version}. Set COMFYUI_PYTHON to ComfyUI's own interpreter.`,
  );
}

export async function readForChange(context: Context): Promise<Local> {
  const local = await readLocal(context);
  const refusal = wrongPython(local);
  if (refusal) throw refusal;
  return local;
}
