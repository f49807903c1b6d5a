// Links to a model's page, one of its versions or a download on Civitai.
import { Refusal } from "../../base/errors.ts";
import { SETTINGS } from "../../base/settings.ts";
import { quote } from "../../base/text.ts";
import { refusePickle } from "./formats.ts";
import { asSha256, baseName, type Hub } from "./hub.ts";
import { requestJson, shown } from "./request.ts";

export interface File {
  id?: number;
  name: string;
  type?: string;
  primary?: boolean;
  downloadUrl: string;
  sizeKB?: number;
  hashes?: { SHA256?: string };
  metadata?: Record<string, string | null>;
}

export interface Version {
  id?: number;
  modelId?: number;
  name?: string;
  baseModel?: string;
  trainedWords?: string[];
  files?: File[];
  model?: { type?: string };
}

/** By the type of a model, or of one of its files. */
const FOLDERS = new Map(
  Object.entries({
    Checkpoint: "checkpoints",
    LORA: "loras",
    LoCon: "loras",
    DoRA: "loras",
    TextualInversion: "embeddings",
    Hypernetwork: "hypernetworks",
    Controlnet: "controlnet",
    Upscaler: "upscale_models",
    VAE: "vae",
    "Diffusion Model": "diffusion_models",
    UNet: "diffusion_models",
    "Text Encoder": "text_encoders",
    TextEncoder: "text_encoders",
    CLIP: "text_encoders",
    CLIPVision: "clip_vision",
    ControlNet: "controlnet",
    "Enhancement LoRA": "loras",
  }),
);

/** The types of model that may have a file for this folder. */
export function typesIn(folder: string): string[] {
  if (folder === "checkpoints" || folder === "diffusion_models") return ["Checkpoint", "UNet"];
  const onlyOfFiles = / |^ControlNet$/;
  return [...FOLDERS].flatMap(([type, its]) => (its === folder && !onlyOfFiles.test(type) ? type : []));
}

export function folderOf(file: File, modelType = ""): string | undefined {
  const folder = FOLDERS.get(file.type ?? "") ?? FOLDERS.get(modelType);
  // No checkpoint loader reads a GGUF.
  return folder === "checkpoints" && /\.gguf$/i.test(file.name) ? "diffusion_models" : folder;
}

/** A download link picks among a version's files by these. */
const SELECTORS = ["type", "format", "size", "fp", "quantType"];

function chosenFile(files: File[], query: URLSearchParams, wanted?: string): File | undefined {
  if (query.has("fileId")) return files.find(({ id }) => String(id) === query.get("fileId"));
  const asked = SELECTORS.filter((key) => query.has(key));
  const fitting = files.filter(({ type, metadata }) =>
    asked.every((key) => query.get(key) === (key === "type" ? type : metadata?.[key])),
  );
  const safe = fitting.filter(({ type, metadata }) => /Model$/.test(type ?? "") && metadata?.format === "SafeTensor");
  const named = fitting.filter(({ name }) => name === baseName(wanted ?? ""));
  const primary = fitting.filter((file) => file.primary && file.metadata?.format !== "PickleTensor");
  const best = [named, primary, safe, fitting].find((list) => list.length);
  return best?.find((file) => file.primary) ?? best?.[0];
}

/** A model's page means its newest version, unless the file that is wanted is in an older one. */
function versionWith(wanted = "", versions: Version[] = []): Version | undefined {
  return versions.find(({ files }) => files?.some(({ name }) => name === baseName(wanted))) ?? versions[0];
}

export const civitai: Hub = async (link, wanted, reach) => {
  const { COMFYUI_CIVITAI_URL: configured, CIVITAI_TOKEN } = reach.settings;
  const isMirror = configured !== SETTINGS.COMFYUI_CIVITAI_URL.default;
  const base = !isMirror && link.hostname.endsWith("civitai.red") ? "https://civitai.red" : configured;
  const query = link.searchParams;
  if (query.get("format") === "PickleTensor") refusePickle(`${baseName(link.pathname)}.ckpt`, reach.settings);
  const login = { origin: new URL(base).origin, setting: "CIVITAI_TOKEN", token: query.get("token") ?? CIVITAI_TOKEN };
  const ask = <T>(route: string): Promise<T> => requestJson({ url: new URL(`${base}/api/v1/${route}`), login }, reach);

  const versionId =
    /\/(?:download\/models|model-versions)\/(\d+)/.exec(link.pathname)?.[1] ??
    /^\d+$/.exec(query.get("modelVersionId") ?? "")?.[0];
  const modelId = /\/models\/(\d+)/.exec(link.pathname)?.[1];
  if (!versionId && !modelId)
    throw new Refusal("invalid_argument", `${shown(link)} is not the link of a model on Civitai.`);
  const version: Version = versionId
    ? await ask(`model-versions/${versionId}`)
    : await ask<{ type?: string; modelVersions?: Version[] }>(`models/${modelId}`).then((model) => ({
        ...versionWith(wanted, model.modelVersions),
        modelId: Number(modelId),
        model,
      }));

  const file = chosenFile(version.files ?? [], query, wanted);
  const url = file && URL.parse(file.downloadUrl, base);
  if (!file || !url)
    throw new Refusal("not_found", `Civitai lists no file for ${quote(link.pathname)} as the link describes it.`);
  // Without it the link means the first file of that type and precision, which may be another.
  if (file.id) url.searchParams.set("fileId", String(file.id));
  return {
    url,
    login,
    name: file.name,
    folder: folderOf(file, version.model?.type),
    size: file.sizeKB && Math.round(file.sizeKB * 1024),
    sha256: asSha256(file.hashes?.SHA256),
    page: version.modelId ? `https://civitai.com/models/${version.modelId}?modelVersionId=${version.id}` : undefined,
    about: async () => ({ base: version.baseModel, triggers: version.trainedWords }),
  };
};
