// The bundled packs and skills. Nothing is read until it is asked for.
import { Refusal } from "../base/errors.ts";
import { nearest, quote } from "../base/text.ts";
import { PACKS, SKILLS, type Text } from "./files.ts";
import type { Manifest } from "./manifest.ts";

export interface PackSummary {
  name: string;
  /** Every bundled manifest has a title, description, family, kind and skill. */
  manifest: Manifest;
}

export interface Pack extends PackSummary {
  /** The text of workflow.json, in the editor's format. */
  workflow: string;
}

export interface Skill {
  name: string;
  description: string;
  /** The whole SKILL.md, with its front matter. */
  text: string;
  /** The Markdown after the front matter. */
  body: string;
}

const read = async (file: Text): Promise<string> => (await file()).default as string;

/** Other servers name a family's text-to-image entry `krea2-txt2img` or `krea2-txt2img-manual`. Ours is its plainest. */
function ofFamily(given: string, names: string[]): string | undefined {
  const family = /^(.+)-txt2img(-manual)?$/.exec(given)?.[1];
  const bare = (name: string): string => name.replace(/[-.]/g, "");
  const isOfFamily = (name: string): boolean => bare(name) === bare(family ?? "") || name.startsWith(`${family}-`);
  return family && names.filter(isOfFamily).sort((a, b) => a.length - b.length)[0];
}

function find<T>(what: string, table: Map<string, T>, given: string): [name: string, files: T] {
  const typed = given.trim().toLowerCase().replace(`${what}:`, "");
  const name = table.has(typed) ? typed : (ofFamily(typed, [...table.keys()]) ?? typed);
  const files = table.get(name);
  if (files) return [name, files];
  throw new Refusal(
    "not_found",
    `There is no ${what} ${quote(given)}. Nearest: ${nearest(name, table.keys(), 3).join(", ")}.`,
  );
}

async function summaryOf(name: string, manifest: Text): Promise<PackSummary> {
  const { parseManifest } = await import("./manifest.ts");
  return { name, manifest: { name, ...parseManifest(await read(manifest), `pack:${name}`) } };
}

export function listPacks(): Promise<PackSummary[]> {
  return Promise.all(Array.from(PACKS, ([name, { manifest }]) => summaryOf(name, manifest)));
}

/** Takes `name` or `pack:name`, and refuses an unknown one with the nearest. */
export async function readPack(given: string): Promise<Pack> {
  const [name, { manifest, workflow }] = find("pack", PACKS, given);
  return { ...(await summaryOf(name, manifest)), workflow: await read(workflow) };
}

export function listSkills(): Promise<Skill[]> {
  return Promise.all(Array.from(SKILLS.keys(), readSkill));
}

export async function readSkill(given: string): Promise<Skill> {
  const [name, file] = find("skill", SKILLS, given);
  const text = await read(file);
  const [, description = "", body = text] = /^description: (.*?)\r?\n---\s+(.*)/ms.exec(text) ?? [];
  return { name, description, text, body };
}
