// `generate_skill`: a SKILL.md for a node pack, through a cache.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../../base/errors.ts";
import { ifPresent, writeAtomic } from "../../../base/files.ts";
import { sha256 } from "../../../base/hash.ts";
import { clip, lines, quote } from "../../../base/text.ts";
import { requireConsent } from "../../../services/consent/consent.ts";
import type { Context, Reply } from "../../../services/context.ts";
import { safeFileName } from "../../../services/workspace.ts";
import { packLabel, packNamed } from "../../needs/node-packs.ts";
import { gatherFacts } from "./facts.ts";
import { MARK, writeSkill } from "./write.ts";

const REPLY_CHARACTERS = 24_000;

interface SkillRequest {
  source: string;
  install_in?: string;
  refresh?: boolean;
  confirm?: string;
}

async function install(
  markdown: string,
  label: string,
  folder: string,
  confirm: string | undefined,
  context: Context,
): Promise<{ path: string; kept?: string }> {
  const wanted = join(context.workspace.resolve(folder), "SKILL.md");
  const path = await context.workspace.forWriting(wanted).catch(async (error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    const text = `Write a skill for ${label} to ${wanted}, which is outside the workspace.`;
    await requireConsent(context, { text, subject: [wanted, label] }, confirm);
    return wanted;
  });
  const old = await ifPresent(readFile(path));
  const kept = old && !old.includes(MARK) ? `${path}.${sha256(old).slice(0, 8)}.bak` : undefined;
  if (old && kept) await writeAtomic(kept, old);
  await writeAtomic(path, markdown);
  return { path, kept };
}

export async function generateSkill(
  { source, install_in, refresh, confirm }: SkillRequest,
  context: Context,
): Promise<Reply> {
  const name =
    packNamed(source.trim().replace(/^https:\/\/registry\.comfy\.org\/.*nodes\//, "")) ??
    packNamed(`github.com/${source.trim()}`);
  if (!name)
    throw new Refusal("uncoded", `${quote(source)} is neither a Registry id nor the address of a GitHub repository.`);
  const label = packLabel(name);
  const key = safeFileName([label, name.version].filter(Boolean).join("@").replaceAll("/", "+").toLowerCase());
  const cache = join(context.settings.COMFYUI_SKILL_CACHE_DIR ?? context.state.path("skills"), key, "SKILL.md");

  const cached = refresh ? undefined : await ifPresent(readFile(cache, "utf8"));
  const fresh = cached ? undefined : await gatherFacts(name, context);
  const markdown = fresh ? writeSkill(fresh.facts) : (cached as string);
  if (fresh) await writeAtomic(cache, markdown, { flush: false });

  const written = install_in ? await install(markdown, label, install_in, confirm, context) : undefined;
  const rest = markdown.length > REPLY_CHARACTERS && `The whole skill is in ${cache}.`;
  return {
    text: lines(
      written ? `Wrote the skill for ${label} to ${written.path}.` : clip(markdown, REPLY_CHARACTERS),
      written ? written.kept && `The SKILL.md that was there is kept as ${written.kept}.` : rest,
      fresh
        ? fresh.gaps.length && `Some facts may be missing: ${fresh.gaps.join(" ")}`
        : "From the cache; refresh rebuilds it.",
    ),
    data: { markdown, cached: !fresh, cache, ...written },
  };
}
