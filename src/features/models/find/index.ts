// Models on Hugging Face and Civitai, by words, family and kind.
import { Refusal, unlessRefused } from "../../../base/errors.ts";
import { requireOnline } from "../../../base/net/offline.ts";
import { matcher, quote } from "../../../base/text.ts";
import { folderNamed } from "../../../services/comfy/model-folders.ts";
import { formatOf } from "../../../services/hubs/formats.ts";
import type { Reach } from "../../../services/hubs/request.ts";
import { searchCivitai } from "../../../services/hubs/search/civitai.ts";
import { searchHuggingFace } from "../../../services/hubs/search/hugging-face.ts";
import type { FoundFile, FoundModel, HubQuery } from "../../../services/hubs/search/search.ts";
import { FAMILIES, type Family, familyCalled } from "../families.ts";
import { claimsFrom } from "../identify/claims.ts";
import { familyInName } from "../names.ts";
import { HUB_NAMES } from "./hub-names.ts";

const HUBS = { "Hugging Face": searchHuggingFace, Civitai: searchCivitai };
const USUAL_LIMIT = 4;
/** The hubs do not tell these two apart reliably, so a search for one finds both. */
const BASES = ["checkpoints", "diffusion_models"];
export const KINDS = [
  ...BASES,
  "loras",
  "controlnet",
  "vae",
  "text_encoders",
  "clip_vision",
  "embeddings",
  "upscale_models",
];
/** Of the other kinds, one file serves many families, and the hubs name none or any. */
const OF_ONE_FAMILY = [...BASES, "loras", "controlnet", "embeddings"];

export interface FindRequest {
  query?: string;
  family?: string;
  kind?: string;
  /** For each hub. */
  limit?: number;
  wantsFile?(name: string): boolean;
}

export interface HubResults {
  hub: string;
  models: FoundModel[];
  /** Why this hub gave nothing. */
  failure?: string;
}

function familyNamed(name: string): Family {
  const family = familyCalled(name);
  if (family) return family;
  const known = FAMILIES.map((each) => each.name).join(", ");
  throw new Refusal("invalid_argument", `${quote(name)} is not a family. Give one of ${known}, or put it in query.`);
}

function folderOfKind(kind: string): string {
  const spelt = kind
    .trim()
    .replace(/[ -]/g, "_")
    .replace(/^upscalers?$/i, "upscale_models");
  const folder = unlessRefused(() => folderNamed(spelt, KINDS));
  if (folder) return folder;
  throw new Refusal("invalid_argument", `${quote(kind)} is not a kind of model. Give one of ${KINDS.join(", ")}.`);
}

const familyOfFound = ({ base, title }: FoundModel): Family | undefined =>
  familyCalled(base ?? "") ?? familyInName(title);

function queryOf({ query = "", limit = USUAL_LIMIT, wantsFile, ...named }: FindRequest, reach: Reach): HubQuery {
  const folder = named.kind ? folderOfKind(named.kind) : undefined;
  const asked = named.family ? familyNamed(named.family) : undefined;
  const family = !folder || OF_ONE_FAMILY.includes(folder) ? asked : undefined;
  const [familyWord, ...bases] = asked ? HUB_NAMES[asked.name] : [];
  // Pony is of the SDXL family, but who asks for it wants what was made on it.
  const exact = bases.filter(
    (base) => base !== asked?.name && base.toLowerCase() === named.family?.trim().toLowerCase(),
  );

  const isOfKind = (file: FoundFile): boolean =>
    !folder || (BASES.includes(folder) ? BASES.includes(file.folder ?? folder) : file.folder === folder);
  const isFetchable = ({ name }: FoundFile): boolean =>
    Boolean(formatOf(name) && (formatOf(name)?.name !== "pickle" || reach.settings.COMFYUI_DOWNLOAD_ALLOW_PICKLE));
  const isNamed = matcher(query);
  function narrow(model: FoundModel): FoundModel | undefined {
    const files = model.files
      .filter((file) => isFetchable(file) && isOfKind(file) && (wantsFile?.(file.name) ?? true))
      .sort((a, b) => Number(isNamed(b.name)) - Number(isNamed(a.name)));
    if (files.length === 0 || (family && familyOfFound(model) !== family)) return undefined;
    const { base, triggers } = claimsFrom([model]);
    return { ...model, base, triggers, files };
  }
  const civitaiBases = family && (exact.length ? exact : bases);
  return { words: query.trim(), folder, familyWord: exact[0] ?? familyWord, civitaiBases, narrow, limit };
}

/** A hub that fails does not hide what the other found. */
export async function findModels(request: FindRequest, reach: Reach): Promise<HubResults[]> {
  if (!request.query?.trim() && !request.family)
    throw new Refusal("invalid_argument", "Give a query, a family, or both.");
  const query = queryOf(request, reach);
  requireOnline(reach.settings, "Hugging Face or Civitai");
  return Promise.all(
    Object.entries(HUBS).map(async ([hub, search]) => {
      try {
        return { hub, models: await search(query, reach) };
      } catch (error) {
        reach.signal.throwIfAborted();
        return {
          hub,
          models: [],
          failure: error instanceof Refusal ? error.message : "Its answer is not a list of models.",
        };
      }
    }),
  );
}
