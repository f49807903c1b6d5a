// What a workflow would cost, and what it lacks, found without changing anything.
import type { Context } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import { compile } from "../../workflow/compile/index.ts";
import { type Cost, costOf } from "../cost/index.ts";
import { withLoaded } from "../library/load.ts";
import type { Needs } from "../needs/find.ts";
import { findNeedsQuickly } from "../needs/index.ts";

export function assessCost(opened: Opened, context: Context): Promise<Cost> {
  return withLoaded(
    opened,
    context,
    ({ document, catalogue }) => costOf([compile(document, catalogue).prompt], catalogue),
    ({ unknownNodes }) => unknownNodes.length > 0,
  );
}

/** As the server is now. */
export function assessNeeds(opened: Opened, context: Context): Promise<Needs> {
  context.comfy.catalogue.forget();
  return withLoaded(
    opened,
    context,
    (loaded) => findNeedsQuickly(loaded, context, "internet", opened.ref),
    () => false,
  );
}
