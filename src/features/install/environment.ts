// Questions about ComfyUI's Python that change nothing.
import { Refusal } from "../../base/errors.ts";
import { listSome, quote } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import type { Interrupted } from "./journal.ts";
import { readForChange, readLocal, wrongPython } from "./local.ts";
import type { NodePack } from "./node-packs.ts";
import { findUv } from "./python/installer.ts";
import type { Inventory, Package } from "./python/inventory.ts";
import { type PackagePlan, planPackages } from "./python/plan.ts";
import { parseRequirements } from "./python/requirements.ts";

export interface Environment extends Pick<Inventory, "python" | "version" | "kind"> {
  root: string;
  installer: "uv" | "pip";
  packages: Package[];
  nodePacks: NodePack[];
  /** What any change would meet. */
  refusal?: Refusal;
  interrupted?: Interrupted;
}

export async function readEnvironment(context: Context): Promise<Environment> {
  const local = await readLocal(context);
  const { root, inventory, nodePacks, journal } = local;
  const { python, version, kind, packages } = inventory;
  return {
    root,
    python,
    version,
    kind,
    installer: findUv(inventory) ? "uv" : "pip",
    packages: [...packages.values()],
    nodePacks,
    refusal: wrongPython(local),
    interrupted: await journal.interrupted(),
  };
}

/** What installing these lines of a requirements file would change. */
export async function planRequirements(given: string[], context: Context): Promise<PackagePlan> {
  const { wanted, leftOut } = parseRequirements(given.join("\n"), "packages");
  if (leftOut.length) {
    const quoted = leftOut.map((line) => quote(line));
    throw new Refusal(
      "invalid_argument",
      `Left out, as packages come only from the user's own index: ${listSome(quoted, 4)}. Give names and versions alone.`,
    );
  }
  return planPackages(wanted, await readForChange(context), context);
}
