// A SKILL.md for a node pack, through a cache.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../../base/errors.ts";
import { ifPresent, writeAtomic } from "../../../base/files.ts";
import { sha256 } from "../../../base/hash.ts";
import { quote } from "../../../base/text.ts";
import { type Proposed, propose } from "../../../services/consent/proposal.ts";
import type { Context } from "../../../services/context.ts";
import { safeFileName } from "../../../services/workspace.ts";
import { nodePackLabel, parseNodePackName } from "../../needs/node-packs.ts";
import { gatherFacts } from "./facts.ts";
import { MARK, writeSkill } from "./write.ts";

export interface GeneratedSkill {
  /** The node pack's name. */
  label: string;
  markdown: string;
  /** The file that caches it, and whether it was read from there. */
  cache: string;
  cached: boolean;
  /** Why some sources could not be read. */
  gaps: string[];
  /** Where it was installed, and where the user's own SKILL.md was moved to. */
  path?: string;
  kept?: string;
}

export async function generateSkill(source: string, refresh: boolean, context: Context): Promise<GeneratedSkill> {
  const name =
    parseNodePackName(source.trim().replace(/^https:\/\/registry\.comfy\.org\/.*nodes\//, "")) ??
    parseNodePackName(`github.com/${source.trim()}`);
  if (!name) {
    const message = `${quote(source)} is neither a Registry id nor the address of a GitHub repository.`;
    throw new Refusal("invalid_argument", message);
  }
  const label = nodePackLabel(name);
  const key = safeFileName([label, name.version].filter(Boolean).join("@").replaceAll("/", "+").toLowerCase());
  const cache = join(context.settings.COMFYUI_SKILL_CACHE_DIR ?? context.state.path("skills"), key, "SKILL.md");

  const stored = refresh ? undefined : await ifPresent(readFile(cache, "utf8"));
  if (stored) return { label, markdown: stored, cache, cached: true, gaps: [] };
  const { facts, gaps } = await gatherFacts(name, context);
  const markdown = writeSkill(facts);
  await writeAtomic(cache, markdown, { flush: false });
  return { label, markdown, cache, cached: false, gaps };
}

export async function installSkill(
  skill: GeneratedSkill,
  folder: string,
  { workspace }: Context,
): Promise<Proposed<GeneratedSkill>> {
  const wanted = join(workspace.resolve(folder), "SKILL.md");
  const allowed = await workspace.forWriting(wanted).catch((error: unknown) => {
    if (!(error instanceof Refusal && error.code === "not_allowed")) throw error;
  });
  if (allowed) return writeTo(allowed, skill);
  return propose({
    risks: [{ kind: "write_outside" }],
    plan: `Write a skill for ${skill.label} to ${wanted}, which is outside the workspace.`,
    subject: [wanted, skill.label],
    proceed: () => writeTo(wanted, skill),
  });
}

async function writeTo(path: string, skill: GeneratedSkill): Promise<GeneratedSkill> {
  const old = await ifPresent(readFile(path));
  const kept = old && !old.includes(MARK) ? `${path}.${sha256(old).slice(0, 8)}.bak` : undefined;
  if (old && kept) await writeAtomic(kept, old);
  await writeAtomic(path, skill.markdown);
  return { ...skill, path, kept };
}
