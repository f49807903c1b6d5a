// One look at the whole install, which every plan starts from.

import { Refusal } from "../../base/errors.ts";
import type { Context } from "../../services/context.ts";
import { Checkpoints } from "./checkpoints.ts";
import { Journal } from "./journal.ts";
import { findPython, findRoot } from "./locate.ts";
import { listPacks, type Pack } from "./node-packs.ts";
import type { Inventory } from "./python/inventory.ts";
import { type Presence, presenceOf, wrongPython } from "./server.ts";

export interface Local {
  root: string;
  inventory: Inventory;
  packs: Pack[];
  presence: Presence;
  checkpoints: Checkpoints;
  journal: Journal;
}

export async function readLocal(context: Context): Promise<Local> {
  const root = await findRoot(context);
  const [inventory, packs, presence] = await Promise.all([
    findPython(root, context),
    listPacks(context),
    presenceOf(root, context),
  ]);
  const { state } = context;
  return {
    root,
    inventory,
    packs,
    presence,
    checkpoints: new Checkpoints(root, state),
    journal: new Journal(root, state),
  };
}

/** Refuses an interpreter that is not the one ComfyUI is seen to run on. */
export async function readForChange(context: Context): Promise<Local> {
  const local = await readLocal(context);
  const fault = wrongPython(local.presence, local.inventory);
  if (fault) throw new Refusal("uncoded", fault);
  return local;
}
