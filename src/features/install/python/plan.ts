// What installing some requirements would change, and whether that is allowed.

import { sha256 } from "../../../base/hash.ts";
import { requireOnline } from "../../../base/net/offline.ts";
import { lines, listSome } from "../../../base/text.ts";
import type { Context } from "../../../services/context.ts";
import { lastLines } from "../program.ts";
import { Installer, type Resolution } from "./installer.ts";
import { type Change, type Conflict, conflictsOf, type Inventory, type Package } from "./inventory.ts";
import { readRequirements } from "./requirements.ts";
import { breaches, whyFixed } from "./rules.ts";

export interface PackagePlan {
  /** `unresolved`: no set of ready-made wheels fits. */
  verdict: "safe" | "refused" | "unresolved";
  changes: Change[];
  conflicts: Conflict[];
  /** For any verdict but `safe`: what the refusal of an install would say. */
  why?: string;
}

const RESOLUTIONS = "resolutions";
const REMEMBERED_MS = 60 * 60_000;
const VALID_VERSION = /^\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[a-z\d.]+)?$/i;

/** Showing a plan, confirming it and applying it each ask the same question, and pip is slow to answer. */
interface Remembered {
  at: number;
  changes: Change[];
  /** Source packages were considered too. */
  build: boolean;
}

/**
 * `build` lets a source package run its own code to say what it needs, so it comes only after consent.
 * Without it the installer may settle for an old version that has a wheel, so that plan is shown but never applied.
 */
export async function planPackages(
  wanted: string[],
  { root, inventory }: { root: string; inventory: Inventory },
  context: Context,
  { build = false } = {},
): Promise<PackagePlan> {
  if (!wanted.length) return { verdict: "safe", changes: [], conflicts: [] };
  requireOnline(context.settings, "the package index");
  const fixed = [...inventory.packages.values()].filter((each) => whyFixed(each) && VALID_VERSION.test(each.version));
  const resolution = await resolve(wanted, fixed, inventory, context, build);
  if ("failure" in resolution) return judgeFailure(resolution.failure, fixed);
  const { changes } = resolution;
  const core = await readRequirements(root, "ComfyUI");
  const conflicts = await conflictsOf(changes, core?.wanted ?? [], inventory.python, context.signal);
  const why = listSome(breaches(changes, inventory.packages, conflicts), 5, " ") || undefined;
  return { verdict: why ? "refused" : "safe", changes, conflicts, why };
}

/** Holding the fixed packages lets the installer pick versions that suit them, and spares downloading another torch. */
async function resolve(
  wanted: string[],
  fixed: Package[],
  inventory: Inventory,
  { state, signal, progress }: Context,
  build: boolean,
): Promise<Resolution> {
  for (const id of await state.ids(RESOLUTIONS)) {
    const at = (await state.read<Remembered>(RESOLUTIONS, id))?.at ?? 0;
    if (Date.now() - at > REMEMBERED_MS) await state.remove(RESOLUTIONS, id);
  }
  const key = sha256(JSON.stringify([wanted, inventory.python, [...inventory.packages]])).slice(0, 24);
  const known = await state.read<Remembered>(RESOLUTIONS, key);
  if (known && (known.build || !build)) return known;
  progress({ message: "Working out which packages are needed" });
  const pins = fixed.map(({ name, version }) => `${name}==${version}`);
  const resolution = await new Installer(inventory, state, { signal }).resolve(wanted, pins, { build });
  if ("changes" in resolution) await state.write(RESOLUTIONS, key, { ...resolution, build, at: Date.now() });
  return resolution;
}

function judgeFailure(failure: string, fixed: Package[]): PackagePlan {
  const words = new Set(failure.split(/[\s,()]+/).map((word) => word.replace(/\.$/, "")));
  const inTheWay = fixed.filter(({ name, version }) => words.has(`${name}==${version}`));
  const sentences = inTheWay.map((each) => `It would replace ${each.name} ${each.version}, which ${whyFixed(each)}.`);
  const why = lines(listSome(sentences, 3, " "), lastLines(failure, 5, 160));
  return { verdict: inTheWay.length ? "refused" : "unresolved", changes: [], conflicts: [], why };
}
