// Bundled and generated skills, for a reader and for a program.
import * as z from "zod";
import { clip, lines } from "../../base/text.ts";
import type { Skill } from "../../bundled/index.ts";
import type { GeneratedSkill } from "../../features/node-packs/skill/index.ts";
import type { Reply } from "../../services/context.ts";

const REPLY_CHARACTERS = 24_000;

export const skillSchemas = [
  z.object({ skills: z.array(z.object({ name: z.string(), description: z.string() })) }),
  z.object({ name: z.string(), markdown: z.string() }),
  z.object({
    markdown: z.string(),
    cached: z.boolean(),
    cache: z.string(),
    path: z.string().optional(),
    kept: z.string().optional(),
  }),
];

export function wordSkills(all: Skill[]): Reply {
  const skills = all.map(({ name, description }) => ({ name, description }));
  return { text: lines(...skills.map(({ name, description }) => `- ${name}: ${description}`)), data: { skills } };
}

export function wordSkill({ name, body, text }: Skill): Reply {
  return { text: body, data: { name, markdown: text } };
}

export function wordGeneratedSkill({ label, gaps, markdown, cached, cache, path, kept }: GeneratedSkill): Reply {
  return {
    text: lines(
      path ? `Wrote the skill for ${label} to ${path}.` : clip(markdown, REPLY_CHARACTERS),
      kept && `The SKILL.md that was there is kept as ${kept}.`,
      !path && markdown.length > REPLY_CHARACTERS && `The whole skill is in ${cache}.`,
      gaps.length && `Some facts may be missing: ${gaps.join(" ")}`,
      cached && "From the cache; refresh rebuilds it.",
    ),
    data: { markdown, cached, cache, path, kept },
  };
}
