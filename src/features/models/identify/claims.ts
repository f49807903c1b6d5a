// What a file's metadata, and the files that other tools leave beside it, say about it.
import { isObject, type JsonObject, parseJson } from "../../../base/json.ts";
import { clip } from "../../../base/text.ts";
import type { Claims } from "../facts.ts";

/** Each as it was found, of any type. */
type Said = { [Key in keyof Claims]?: unknown };

const MOST_TRIGGERS = 8;
const LONGEST_TRIGGER = 200;
const TAGS_SHOWN = 3;
/** Counts are listed as their tags were first met, so the commonest are near the start. */
const TAG_COUNTS_READ = 2000;

const fields = (value: unknown): JsonObject => (isObject(value) ? value : {});

function jsonIn(text: unknown): JsonObject {
  try {
    return fields(typeof text === "string" ? parseJson(text, { exact: false }) : text);
  } catch {
    return {};
  }
}

const fromCivitai = (version: unknown): Said => ({
  base: fields(version).baseModel,
  triggers: fields(version).trainedWords,
  versionId: fields(version).id,
});

const fromModelSpec = (spec: JsonObject): Said => ({
  base: spec["modelspec.architecture"],
  triggers: spec["modelspec.trigger_phrase"],
});

/** Ours, which a download leaves. It holds `Claims` as they are. */
export const OWN_SIDECAR = ".easel.json";

/** By what takes the place of the model's extension; `*` stands for that extension. What people edit comes first. */
export const SIDECARS: [suffix: string, read: (json: JsonObject) => Said[]][] = [
  [
    ".json",
    (json) => [{ base: json["sd version"], triggers: json["activation text"], strength: json["preferred weight"] }],
  ],
  [
    ".metadata.json",
    (json) => [
      { base: json.base_model, strength: jsonIn(json.usage_tips).strength },
      fromCivitai(json.civitai),
      { triggers: json.trainedWords },
    ],
  ],
  [".swarm.json", (json) => [fromModelSpec(json)]],
  [".cm-info.json", (json) => [{ base: json.BaseModel, triggers: json.TrainedWords, versionId: json.VersionId }]],
  [OWN_SIDECAR, (json) => [{ ...json, versionId: /modelVersionId=(\d+)/.exec(String(json.source))?.[1] }]],
  [".civitai.info", (json) => [fromCivitai(json)]],
  [
    "*.rgthree-info.json",
    (json) => {
      // It also lists every caption of the training, with a count.
      const words = Array.isArray(json.trainedWords) ? json.trainedWords.map(fields) : [];
      const triggers = words.filter(({ civitai, count }) => civitai || count === undefined).map(({ word }) => word);
      return [{ base: json.baseModel, triggers }];
    },
  ],
];

export function sidecarName(model: string, suffix: string): string {
  return suffix.startsWith("*") ? model + suffix.slice(1) : model.slice(0, model.lastIndexOf(".")) + suffix;
}

function fromMetadata(metadata: Record<string, string>): Said[] {
  const counted = metadata.ss_tag_frequency?.slice(0, TAG_COUNTS_READ).matchAll(/("(?:[^"\\]|\\.)*"): ?(\d+)/g) ?? [];
  const commonest = [...counted].sort((a, b) => Number(b[2]) - Number(a[2])).slice(0, TAGS_SHOWN);
  const tags = commonest.map(([, tag]) => jsonIn(`{"tag":${tag}}`).tag);
  // ai-toolkit stores its trigger as the only tag. Its older versions called every new family `sd_1.5`.
  const base = metadata.ss_base_model_version === "sd_1.5" ? undefined : metadata.ss_base_model_version;
  return [fromModelSpec(metadata), { base, [tags.length === 1 ? "triggers" : "tags"]: tags }];
}

function asText(value: unknown, max: number): string | undefined {
  const text =
    typeof value === "string"
      ? value
          .slice(0, 4 * max)
          .replace(/\s+/g, " ")
          .replace(/^[ ,]+|[ ,]+$/g, "")
      : "";
  return text && !/^unknown$/i.test(text) ? clip(text, max) : undefined;
}

function asWords(value: unknown): string[] | undefined {
  const words = new Set([value].flat().flatMap((word) => asText(word, LONGEST_TRIGGER) ?? []));
  return words.size ? [...words].slice(0, MOST_TRIGGERS) : undefined;
}

/** A1111 writes 0 for none. */
function asStrength(value: unknown): number | undefined {
  const strength = typeof value === "string" ? Number(value) : value;
  return typeof strength === "number" && strength !== 0 && Math.abs(strength) <= 100 ? strength : undefined;
}

/** `sidecars` has the text of each that exists, by its suffix. One that is no JSON says nothing. */
export function claimsOf(metadata: Record<string, string>, sidecars: Record<string, string | undefined>): Claims {
  const beside = SIDECARS.flatMap(([suffix, read]) => (sidecars[suffix] ? read(jsonIn(sidecars[suffix])) : []));
  // A sidecar names the base more closely (Pony, not SDXL), and holds what the person has corrected.
  return claimsFrom(beside, fromMetadata(metadata));
}

/** For each fact the first that is said, cut to size. Only the file's `own` metadata has captions. */
export function claimsFrom(beside: Said[], own: Said[] = []): Claims {
  const first = <T>(said: Said[], key: keyof Claims, read: (value: unknown) => T | undefined): T | undefined =>
    said.map((each) => read(each[key])).find((value) => value !== undefined);
  const all = [...beside, ...own];
  const triggers = first(all, "triggers", asWords);
  return {
    base: first(all, "base", (base) => asText(base, 60)),
    triggers,
    tags: triggers ? undefined : first(own, "tags", asWords),
    strength: first(all, "strength", asStrength),
    source: first(all, "source", (source) => asText(source, 300)),
    versionId: first(all, "versionId", (id) => Number(id) || undefined),
  };
}
