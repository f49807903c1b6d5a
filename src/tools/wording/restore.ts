// Words for checkpoints, and for what a restore or a rollback does and leaves.
import { lines, listSome, quote } from "../../base/text.ts";
import type { CheckpointSummary } from "../../features/install/checkpoints.ts";
import type { FileNote } from "../../features/install/node-pack/files.ts";
import type { NodePackFix } from "../../features/install/node-pack/restore.ts";
import { labelOf, versionLabel } from "../../features/install/node-packs.ts";
import type { PackageGap } from "../../features/install/python/restore.ts";
import { buildTag, describeChanges, isTorchFamily, whyIrreplaceable } from "../../features/install/python/rules.ts";
import type { RestorePlan } from "../../features/install/restore.ts";
import type { Reverted } from "../../features/install/revert.ts";
import { describeJobsAtRisk } from "./process.ts";

/** Undefined for an empty list. */
export function bulleted(heading: string, items: string[]): string | undefined {
  const bullets = items.map((item) => `- ${item}`);
  return items.length ? lines(heading, listSome(bullets, 12, "\n")) : undefined;
}

export function describeCheckpoint({ id, created, label, packageCount, nodePackCount }: CheckpointSummary): string {
  const when = `${created.slice(0, 16).replace("T", " ")} UTC`;
  return `${id} ${when}${label ? ` ${quote(label)}` : ""}: ${packageCount} packages, ${nodePackCount} packs`;
}

export function describeFileNote(note: FileNote): string {
  switch (note.kind) {
    case "set_aside":
      return `the edited ${note.path} is now ${note.now}`;
    case "not_written":
      return `${note.path} is the user's own, so the release's was not written`;
    case "edits_unknown":
      return "the old release could not be fetched, so edits were told by their dates; the checkpoint has all the old files, and stays until it is deleted";
  }
}

function describeFix(fix: NodePackFix): string {
  switch (fix.action) {
    case "remove":
      return `remove ${labelOf(fix.present)}`;
    case "set_aside":
      return `disable ${fix.present.id} (not removed, as it holds files that are not from the Registry)`;
    case "bring_back":
      return `bring back ${labelOf(fix.recorded)}`;
    case "change_version":
      return `move ${labelOf(fix.present)} to ${versionLabel(fix.recorded) ?? "its earlier files"}`;
    case "toggle":
      return `${fix.recorded.enabled ? "enable" : "disable"} ${fix.present.id}`;
  }
}

export function describeFixed({ fix, notes }: Reverted["fixed"][number]): string {
  return describeFix(fix) + (notes.length ? ` (${listSome(notes.map(describeFileNote), 3)})` : "");
}

function describeCause(gap: PackageGap): string {
  switch (gap.cause) {
    case "not_from_index":
      return `it came from ${gap.source}`;
    case "irreplaceable":
      return `it ${whyIrreplaceable(gap.present)}`;
    case "inherited":
      return "it lies in the parent environment";
    case "follows_torch":
      return "it must match torch";
    case "installer": {
      const { name, to } = gap;
      const tag = to && isTorchFamily(name) && buildTag(to);
      if (tag) return `install ${name}==${to} with --index-url https://download.pytorch.org/whl/${tag}`;
      return to ? "the installer could not get that version" : "the installer could not remove it";
    }
  }
}

export function describeGap(gap: PackageGap): string {
  return `${gap.name} is ${gap.from ?? "absent"}, was ${gap.to ?? "absent"}: ${describeCause(gap)}`;
}

/** A line for each thing that was not put back. */
export function describeUnrestored({ failedFixes, gaps }: Reverted): string[] {
  return [...failedFixes.map(({ fix, error }) => `could not ${describeFix(fix)}: ${error}`), ...gaps.map(describeGap)];
}

export function describeRestorePlan({
  target,
  unfinished,
  fixes,
  changes,
  held,
  stopsComfy,
  jobs,
}: RestorePlan): string {
  return lines(
    `Restore ${describeCheckpoint(target)}, after a new checkpoint.`,
    unfinished && `Clear up after a change that did not finish (${unfinished}).`,
    `Packs: ${listSome(fixes.map(describeFix), 12, "; ") || "no change"}.`,
    `Packages: ${describeChanges(changes)}.`,
    bulleted("Will be left as it is:", held.map(describeGap)),
    stopsComfy && `ComfyUI is stopped for this and started again.${jobs ? ` ${describeJobsAtRisk(jobs)}` : ""}`,
  );
}
