// Putting packages back to recorded versions.
import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { remove } from "../../../base/files.ts";
import { type Installer, pinOf } from "./installer.ts";
import {
  type Change,
  canonicalName,
  changesBetween,
  type Inventory,
  type Package,
  type Packages,
} from "./inventory.ts";
import { buildTag, isTorchFamily, whyIrreplaceable } from "./rules.ts";

type Cause =
  /** The same name on an index may be another build, or a stranger's package. */
  | { cause: "not_from_index"; source: string }
  | { cause: "irreplaceable"; present: Package }
  | { cause: "inherited" | "follows_torch" | "installer" };

/** A package that is not put back, and why. */
export type PackageGap = Change & Cause;

export interface PackageSteps {
  changes: Change[];
  /** What will be left as it is. */
  held: PackageGap[];
}

/** `ours` are the pins that the change being undone was installing. */
export function planPackageRestore(now: Packages, then: Packages, ours: string[] = []): PackageSteps {
  const whyHeld = ({ name }: Change): Cause | undefined => {
    const [present, recorded] = [now.get(name), then.get(name)];
    if (ours.includes(`${name}==${present?.version}`)) return undefined;
    if (recorded?.source && !recorded.inherited) return { cause: "not_from_index", source: recorded.source };
    if (present?.inherited && !recorded) return { cause: "inherited" };
    const isIrreplaceable = present && buildTag(present.version) !== "cpu" && whyIrreplaceable(present);
    return isIrreplaceable ? { cause: "irreplaceable", present } : undefined;
  };
  const all = changesBetween(now, then);
  const holdsTorch = all.some((change) => change.name === "torch" && whyHeld(change));
  const steps: PackageSteps = { changes: [], held: [] };
  for (const change of all) {
    const cause = whyHeld(change);
    if (cause) steps.held.push({ ...change, ...cause });
    else if (holdsTorch && isTorchFamily(change.name)) steps.held.push({ ...change, cause: "follows_torch" });
    else steps.changes.push(change);
  }
  return steps;
}

/** Does what it can. The caller measures the result. */
export async function restorePackages(changes: Change[], then: Packages, installer: Installer): Promise<void> {
  // An inherited version comes back when the one that hides it goes.
  const goes = ({ name, to }: Change): boolean => !to || Boolean(then.get(name)?.inherited);
  const install = async (group: Change[]): Promise<boolean> =>
    !group.length || (await installer.install(group.map(pinOf))).ok;
  const family = changes.filter(({ name }) => isTorchFamily(name));
  const others = changes.filter(({ name }) => !isTorchFamily(name));

  // PyTorch and its companions work only as a set, so they move together or not at all.
  const movable = (await install(family.filter((each) => !goes(each)))) ? changes : others;
  const coming = others.filter((each) => !goes(each));
  if (!(await install(coming)) && coming.length > 1) for (const one of coming) await install([one]);
  const going = movable.filter(goes).map(({ name }) => name);
  if (going.length) await installer.uninstall(going);
}

/**
 * An installer that was cut off leaves files that no package owns, and packages that lack some of theirs.
 * Finishing its work gives each file an owner again, so that it can be removed or replaced like any other.
 */
export async function finishCutInstall(
  pins: string[],
  since: number,
  { site, packages }: Inventory,
  installer: Installer,
): Promise<void> {
  const names = pins.map((pin) => pin.split("==")[0]);
  for (const entry of await readdir(site)) {
    const path = join(site, entry);
    const name = /^(.+?)-[^-]+\.dist-info$/.exec(entry)?.[1];
    const isWhole = (): boolean => ["RECORD", "METADATA"].every((file) => existsSync(join(path, file)));
    // pip renames what it is replacing to start with a tilde.
    const isDebris = entry.startsWith("~")
      ? (await stat(path)).ctimeMs >= since - 1000
      : name && names.includes(canonicalName(name)) && !isWhole();
    if (isDebris) await remove(path);
  }
  // The user may have put a special build there since.
  const harmless = pins.filter((pin) => {
    const present = packages.get(pin.split("==")[0] as string);
    return !present || !whyIrreplaceable(present) || pin === `${present.name}==${present.version}`;
  });
  if (harmless.length) await installer.install(harmless, { again: true });
}
