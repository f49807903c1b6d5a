// Words and data shapes for installing node packs and packages in the local install.

import * as z from "zod";
import { lines, listSome, quote } from "../../base/text.ts";
import type { Installed, RolledBack } from "../../features/install/install.ts";
import { refusalAfter } from "../../features/install/journal.ts";
import { leavesWork, type NodePackStep } from "../../features/install/node-pack/steps.ts";
import { labelOf, type NodePack } from "../../features/install/node-packs.ts";
import type { InstallPlan } from "../../features/install/plan.ts";
import type { PackagePlan } from "../../features/install/python/plan.ts";
import { describeChanges } from "../../features/install/python/rules.ts";
import type { Relation } from "../../features/install/relation.ts";
import type { InstallStatus } from "../../features/install/status.ts";
import type { Context, Reply } from "../../services/context.ts";
import type { Caveats } from "../../services/hubs/registry.ts";
import { bulleted, describeFileNote, describeUnrestored } from "./restore.ts";

const text = z.string().optional();

export const changesSchema = z.array(z.object({ name: z.string(), from: text, to: text }));

export const nodePackSchema = z.object({
  id: z.string(),
  folder: z.string(),
  path: z.string(),
  enabled: z.boolean(),
  origin: z.enum(["registry", "git", "copy"]),
  version: text,
  repository: text,
  nightly: z.boolean().optional(),
}) satisfies z.ZodType<NodePack>;

export function describeNodePack(nodePack: NodePack): string {
  return labelOf(nodePack) + (nodePack.enabled ? "" : " (disabled)");
}

/** When a change to node packs or packages takes effect. */
export function describeEffect({ state }: Relation, { comfy }: Context): string {
  return {
    here: "Restart ComfyUI for it to take effect: comfyui_process, action restart.",
    down: "It takes effect when ComfyUI starts.",
    elsewhere: `The server at ${comfy.server.url} does not run from COMFYUI_ROOT, so it is not affected.`,
  }[state];
}

/** Empty when there is nothing to tell. */
export function describeInstallStatus({ pid, interrupted, refusal }: InstallStatus): string[] {
  const notes = [
    pid ? `comfy-easel started this ComfyUI (pid ${pid}); comfyui_process can stop it.` : undefined,
    interrupted && refusalAfter(interrupted).message,
    refusal?.message,
  ];
  return notes.filter((note) => note !== undefined);
}

export function describePackagePlan({ verdict, changes, conflicts, why }: PackagePlan): string {
  if (verdict === "refused") return why ?? "";
  if (verdict === "unresolved") {
    return `Packages: not known yet, as no ready-made wheels fit. An install would try building from source, under the same rules.\n${why}`;
  }
  const broken = conflicts.map(({ name, needs }) => `${name} needs ${needs}`);
  return lines(
    `Packages: ${describeChanges(changes)}. PyTorch stays as it is.`,
    changes.length && "Where a newer version comes only as source, an install builds that instead.",
    broken.length && `May break: ${listSome(broken, 5)}.`,
  );
}

export function describeCaveats({ passedOver, unmet }: Caveats = { unmet: [] }): string {
  const causes: Record<string, string> = {
    needs_newer_comfyui: "it needs a newer ComfyUI",
    pending: "the Registry has not scanned it yet",
  };
  const cause = passedOver && (causes[passedOver.cause] ?? `the Registry lists it as ${passedOver.cause}`);
  return [
    passedOver && `Version ${quote(passedOver.version)} is passed over, as ${cause}.`,
    unmet.length && `It may not work here: its publisher asks for ${unmet.join(" and ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

const SCAN_NOTES: Record<string, string> = {
  pending: ", not yet scanned by the Registry",
  flagged: "; the Registry's scan FLAGGED it as possibly harmful, which can be a false alarm",
};

function describeStep({ id, action, present, release, enable, caveats }: NodePackStep): string {
  const label = present ? labelOf(present) : id;
  const publisher = release?.publisher ? quote(release.publisher) : "unknown";
  const target = `${release?.version} (publisher ${publisher}${SCAN_NOTES[release?.status ?? ""] ?? ""})`;
  const step = {
    install: `Install ${label} ${target}.`,
    change_version: `Move ${label} to ${target}${enable ? " and enable it" : ""}.`,
    enable: `Enable ${label}.`,
    repair: `Repair the requirements of ${label}.`,
    already_installed: `${label} is already installed.`,
    up_to_date: `${label} is already up to date.`,
  }[action];
  return `${step} ${describeCaveats(caveats)}`.trim();
}

/** What the node packs ask for that an install does not do. */
export function describeOmissions(steps: NodePackStep[]): string {
  const leftOut = steps.flatMap((step) => step.leftOut).map((line) => quote(line));
  const scripted = steps.filter(({ hasScript }) => hasScript).map(({ id }) => id);
  return lines(
    leftOut.length && `Left out, as packages come only from the user's own index: ${listSome(leftOut, 4)}.`,
    scripted.length && `The install.py of ${listSome(scripted)} is not run.`,
  );
}

export function describeInstallPlan({ root, python, empty, steps, packages }: InstallPlan): string {
  return lines(
    ...steps.map(describeStep),
    steps.some(({ wanted }) => wanted.length) && describePackagePlan(packages),
    describeOmissions(steps),
    !empty &&
      packages.verdict !== "refused" &&
      `Into ${root} with ${python}, after a checkpoint. A pack's code runs with the user's rights.`,
  );
}

export function describeRollback({ checkpoint, failure, rollback }: RolledBack): string {
  const left = "error" in rollback ? [rollback.error] : describeUnrestored(rollback);
  return lines(
    failure.message,
    bulleted(`Rolled back to ${checkpoint}, except:`, left) ?? "Everything was rolled back.",
  );
}

export function wordInstall(result: Installed | RolledBack, context: Context): Reply {
  if (result.state === "rolled_back") {
    const [text, { code }] = [describeRollback(result), result.failure];
    if (code === "cancelled") return { text, data: { state: "cancelled" } };
    return { text, data: { state: "failed", code, error: text }, isError: true };
  }
  const { checkpoint, steps, nodePacks, packages, relation } = result;
  const onDisk = nodePacks.length ? `Now on disk: ${nodePacks.map(describeNodePack).join(", ")}. ` : "";
  const isPartial = steps.some(leavesWork);
  const notes = result.notes.map((note) => `${note.id}: ${describeFileNote(note)}`);
  return {
    text: lines(
      isPartial && lines("Not complete: these steps were left for the user.", describeOmissions(steps)),
      `${isPartial ? "The rest is done" : "Done"}. ${onDisk}Packages: ${describeChanges(packages)}.`,
      listSome(notes, 8, "\n"),
      !isPartial && describeOmissions(steps),
      `To undo it, restore checkpoint ${checkpoint}. ${describeEffect(relation, context)}`,
    ),
    data: { changed: true, checkpoint, packs: nodePacks, packages, notes },
  };
}
