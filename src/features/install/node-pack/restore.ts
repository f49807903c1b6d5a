// Putting packs back to their recorded versions and states. Nothing of the user's is ever deleted.
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../../base/errors.ts";
import type { Context } from "../../../services/context.ts";
import { Registry } from "../../../services/hubs/registry.ts";
import type { Checkpoint } from "../checkpoints.ts";
import type { Local } from "../local.ts";
import { labelOf, type NodePack } from "../node-packs.ts";
import { lastLines, runProgram } from "../program.ts";
import { fetchRelease } from "./archive.ts";
import { copyRelease, isCustomised, replaceRelease, sameRelease } from "./files.ts";
import { publishedFiles } from "./steps.ts";
import { moveNodePack, placeFor } from "./toggle.ts";

export interface NodePackFix {
  text: string;
  /** `before` is the checkpoint that keeps whatever this replaces. May return notes. */
  apply(before: Checkpoint | undefined, context: Context): Promise<unknown>;
}

/** After a `crash`, a pack may hold parts of two releases, whatever version it claims. */
export async function planNodePackRestore(target: Checkpoint, local: Local, crash: boolean): Promise<NodePackFix[]> {
  const recorded = target.packs.map((pack) => ({ ...pack, path: join(local.root, pack.path) }));
  const { pairs, added } = pairUp(recorded, local.packs);
  const all = await local.checkpoints.list();
  const fixes: NodePackFix[] = [];
  // Folders are vacated before others move into them.
  for (const pack of added) fixes.push(...(await takeAway(pack, local)));
  for (const then of recorded.toSorted((a, b) => Number(a.enabled) - Number(b.enabled))) {
    const now = pairs.get(then);
    const kept = then.origin === "registry" ? local.checkpoints.keptFiles(target, then, all) : undefined;
    if (!now) {
      fixes.push({ text: `bring back ${labelOf(then)}`, apply: (_, context) => bringBack(then, kept, context) });
      continue;
    }
    const isMixed = kept && (crash || !now.version) && !(await sameRelease(kept, now.path));
    if (now.version !== then.version || isMixed) {
      fixes.push({
        text: `move ${labelOf(now)} to ${labelOf(then).slice(then.id.length + 1) || "its earlier files"}`,
        async apply(before, context) {
          if (then.origin !== "registry") return checkOut(now, then);
          const source = await filesFor(then, kept, context);
          if (before) await local.checkpoints.keepFiles(before, now);
          return replaceRelease(now.path, source, crash ? undefined : await publishedFiles(now, context));
        },
      });
    }
    if (now.enabled !== then.enabled || (!now.enabled && now.path !== then.path)) {
      fixes.push({
        text: `${then.enabled ? "enable" : "disable"} ${now.id}`,
        apply: () => moveNodePack(now, then.path),
      });
    }
  }
  return fixes;
}

/** Manager keeps several copies of one pack, so the closest matches are made first. */
function pairUp(recorded: NodePack[], present: NodePack[]): { pairs: Map<NodePack, NodePack>; added: NodePack[] } {
  const pairs = new Map<NodePack, NodePack>();
  const added = new Set(present);
  const likenesses = [["id", "version", "path"], ["id", "version"], ["id"], ["path"]] as const;
  for (const fields of likenesses) {
    for (const then of recorded.filter((each) => !pairs.has(each))) {
      const now = added.values().find((each) => [...fields, "origin" as const].every((key) => each[key] === then[key]));
      if (now && added.delete(now)) pairs.set(then, now);
    }
  }
  return { pairs, added: [...added] };
}

async function takeAway(pack: NodePack, { checkpoints }: Local): Promise<NodePackFix[]> {
  if (pack.origin === "registry" && !(await isCustomised(pack.path))) {
    const apply = async (before?: Checkpoint): Promise<void> => {
      if (before) await checkpoints.keepFiles(before, pack);
      await rm(pack.path, { recursive: true });
    };
    return [{ text: `remove ${labelOf(pack)}`, apply }];
  }
  const text = `disable ${pack.id} (not removed, as it holds files that are not from the Registry)`;
  return pack.enabled ? [{ text, apply: async () => moveNodePack(pack, await placeFor(pack, false)) }] : [];
}

async function bringBack(pack: NodePack, kept: string | undefined, context: Context): Promise<void> {
  if (pack.origin === "git")
    throw new Refusal("unsupported", `clone ${pack.repository ?? "it"} and check out ${pack.version}`);
  if (pack.origin === "copy") throw new Refusal("unsupported", "it was copied in by hand");
  if (existsSync(pack.path)) throw new Refusal("already_exists", `${pack.path} is in the way`);
  await copyRelease(await filesFor(pack, kept, context), pack.path);
}

async function filesFor({ id, version }: NodePack, kept: string | undefined, context: Context): Promise<string> {
  if (kept) return kept;
  if (!version) throw new Refusal("not_found", "its version was not known");
  const { pack, release } = await new Registry(context.settings, context.signal).release(id, version);
  return fetchRelease(pack.id, release, context);
}

/** Detached, so that no branch loses a commit. Git itself refuses where that would lose an edit. */
async function checkOut(now: NodePack, { origin, version }: NodePack): Promise<void> {
  if (origin !== "git" || !version) throw new Refusal("unsupported", "it was changed by hand");
  const { ok, stderr } = await runProgram(["git", "checkout", "--quiet", "--detach", version, "--"], { cwd: now.path });
  if (!ok) throw new Refusal("failed", `git refused:\n${lastLines(stderr, 3)}`);
}
