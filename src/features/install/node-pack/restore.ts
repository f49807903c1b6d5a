// Putting node packs back to their recorded versions and states. Nothing of the user's is ever deleted.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../../base/errors.ts";
import { remove } from "../../../base/files.ts";
import type { Context } from "../../../services/context.ts";
import { Registry } from "../../../services/hubs/registry.ts";
import type { Checkpoint } from "../checkpoints.ts";
import type { Local } from "../local.ts";
import type { NodePack } from "../node-packs.ts";
import { lastLines, runProgram } from "../program.ts";
import { fetchRelease } from "./archive.ts";
import { copyRelease, editedFiles, type FileNote, isCustomised, replaceRelease, sameRelease } from "./files.ts";
import { publishedFiles } from "./steps.ts";
import { moveNodePack, placeFor } from "./toggle.ts";

/** `present` is on disk now, and `recorded` in the checkpoint. `kept` is a folder that has the recorded files. */
export type NodePackFix =
  | { action: "remove"; present: NodePack }
  /** Added since the checkpoint, but it holds files that are not from the Registry. */
  | { action: "set_aside"; present: NodePack }
  | { action: "bring_back"; recorded: NodePack; kept?: string }
  | { action: "change_version"; present: NodePack; recorded: NodePack; kept?: string; afterCrash: boolean }
  | { action: "toggle"; present: NodePack; recorded: NodePack };

/** After a crash, a node pack may hold parts of two releases, whatever version it claims. */
export async function planNodePackRestore(
  target: Checkpoint,
  local: Local,
  afterCrash: boolean,
): Promise<NodePackFix[]> {
  const wanted = target.packs.map((nodePack) => ({ ...nodePack, path: join(local.root, nodePack.path) }));
  const { pairs, added } = pairUp(wanted, local.nodePacks);
  const all = await local.checkpoints.list();
  const fixes: NodePackFix[] = [];
  // Folders are vacated before others move into them.
  for (const present of added) {
    if (present.origin === "registry" && !(await isCustomised(present.path))) fixes.push({ action: "remove", present });
    else if (present.enabled) fixes.push({ action: "set_aside", present });
  }
  for (const recorded of wanted.toSorted((a, b) => Number(a.enabled) - Number(b.enabled))) {
    const present = pairs.get(recorded);
    const kept = recorded.origin === "registry" ? local.checkpoints.keptFiles(target, recorded, all) : undefined;
    if (!present) {
      fixes.push({ action: "bring_back", recorded, kept });
      continue;
    }
    const isMixed = kept && (afterCrash || !present.version) && !(await sameRelease(kept, present.path));
    if (present.version !== recorded.version || isMixed)
      fixes.push({ action: "change_version", present, recorded, kept, afterCrash });
    if (present.enabled !== recorded.enabled || (!present.enabled && present.path !== recorded.path))
      fixes.push({ action: "toggle", present, recorded });
  }
  return fixes;
}

/** `keepFiles` is called for a node pack before its files are replaced or removed. */
export async function applyFix(
  fix: NodePackFix,
  keepFiles: (present: NodePack) => Promise<void>,
  context: Context,
): Promise<FileNote[]> {
  switch (fix.action) {
    case "remove":
      await keepFiles(fix.present);
      await remove(fix.present.path);
      return [];
    case "set_aside":
      await moveNodePack(fix.present, await placeFor(fix.present, false));
      return [];
    case "bring_back":
      await bringBack(fix.recorded, fix.kept, context);
      return [];
    case "toggle":
      await moveNodePack(fix.present, fix.recorded.path);
      return [];
    case "change_version": {
      const { present, recorded, kept, afterCrash } = fix;
      if (recorded.origin !== "registry") return checkOut(present, recorded).then(() => []);
      const source = await filesFor(recorded, kept, context);
      await keepFiles(present);
      // What a crash left half done would pass for edits.
      if (afterCrash) return replaceRelease(present.path, source, new Set());
      const base = await publishedFiles(present, context);
      return replaceRelease(present.path, source, await editedFiles(present.path, base), base);
    }
  }
}

function isSame(key: "id" | "version" | "path" | "origin", a: NodePack, b: NodePack): boolean {
  return key === "id" ? a.id.toLowerCase() === b.id.toLowerCase() : a[key] === b[key];
}

/** Manager keeps several copies of one node pack, so the closest matches are made first. */
function pairUp(recorded: NodePack[], present: NodePack[]): { pairs: Map<NodePack, NodePack>; added: NodePack[] } {
  const pairs = new Map<NodePack, NodePack>();
  const added = new Set(present);
  const likenesses = [["id", "version", "path"], ["id", "version"], ["id"], ["path"]] as const;
  for (const fields of likenesses) {
    for (const then of recorded.filter((each) => !pairs.has(each))) {
      const now = added.values().find((each) => [...fields, "origin" as const].every((key) => isSame(key, each, then)));
      if (now && added.delete(now)) pairs.set(then, now);
    }
  }
  return { pairs, added: [...added] };
}

async function bringBack(nodePack: NodePack, kept: string | undefined, context: Context): Promise<void> {
  if (nodePack.origin === "git")
    throw new Refusal("unsupported", `clone ${nodePack.repository ?? "it"} and check out ${nodePack.version}`);
  if (nodePack.origin === "copy") throw new Refusal("unsupported", "it was copied in by hand");
  if (existsSync(nodePack.path)) throw new Refusal("already_exists", `${nodePack.path} is in the way`);
  await copyRelease(await filesFor(nodePack, kept, context), nodePack.path);
}

async function filesFor({ id, version }: NodePack, kept: string | undefined, context: Context): Promise<string> {
  if (kept) return kept;
  if (!version) throw new Refusal("not_found", "its version was not known");
  const { pack: nodePack, release } = await new Registry(context.settings, context.signal).release(id, version);
  return fetchRelease(nodePack.id, release, context);
}

/** Detached, so that no branch loses a commit. Git itself refuses where that would lose an edit. */
async function checkOut(now: NodePack, { origin, version }: NodePack): Promise<void> {
  if (origin !== "git" || !version) throw new Refusal("unsupported", "it was changed by hand");
  const { ok, stderr } = await runProgram(["git", "checkout", "--quiet", "--detach", version, "--"], { cwd: now.path });
  if (!ok) throw new Refusal("failed", `git refused:\n${lastLines(stderr, 3)}`);
}
