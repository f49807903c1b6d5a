// What is wrong with a value, if anything. Each result ends a sentence that the caller starts with the input's name.
import { isObject } from "../../base/json.ts";
import { listSome, nearest, quote } from "../../base/text.ts";
import { type InputOptions, type InputSpec, typeName } from "../catalogue.ts";
import { optionsOf } from "./declared.ts";

export type MediaKind = "image" | "video" | "audio";

const NUMBER_TEXT = { INT: /^\s*[-+]?\d+\s*$/, FLOAT: /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i };
export const MODEL_FILE = /\.(safetensors|sft|ckpt|pt2?|pth|bin|gguf|onnx|pkl)$/i;
const UPLOAD_FLAGS: Record<string, MediaKind> = {
  image_upload: "image",
  animated_image_upload: "image",
  video_upload: "video",
  audio_upload: "audio",
};
/** Loaders whose upload button is added by their node pack's browser code, so that no flag shows it. */
const UNFLAGGED_UPLOADS: Record<string, [input: string, kind: MediaKind]> = {
  VHS_LoadVideo: ["video", "video"],
  VHS_LoadVideoFFmpeg: ["video", "video"],
  VHS_LoadAudioUpload: ["audio", "audio"],
};
/** Types that only a link can carry. The server accepts a literal for one, and the job then fails. */
const LINK_ONLY = new Set(
  "MODEL CLIP VAE CONDITIONING LATENT IMAGE MASK AUDIO VIDEO NOISE GUIDER SAMPLER SIGMAS CONTROL_NET".split(" "),
);

export function isModelFile(value: unknown): value is string {
  return typeof value === "string" && MODEL_FILE.test(value);
}

export function isLinkOnly([type]: InputSpec): boolean {
  return type === "*" || type === "COMFY_MATCHTYPE_V3" || LINK_ONLY.has(typeName(type));
}

/** The kind of file that an input names in the server's input folder, if it is such an input. */
export function mediaKindOf(classType: string, input: string, spec: InputSpec): MediaKind | undefined {
  if (typeName(spec[0]) !== "COMBO") return undefined;
  const unflagged = UNFLAGGED_UPLOADS[classType];
  if (unflagged?.[0] === input) return unflagged[1];
  return Object.entries(UPLOAD_FLAGS).find(([flag]) => spec[1]?.[flag])?.[1];
}

/** The server converts with Python's `int`, `float`, `str` and `bool`, which accept much that they then garble. */
export function typeFault(value: unknown, [type]: InputSpec): string | undefined {
  const is = `is ${quote(value, 40)}`;
  switch (type) {
    case "INT":
    case "FLOAT": {
      const numeric = typeof value === "string" ? NUMBER_TEXT[type].test(value) : typeof value !== "object";
      return numeric ? undefined : `${is}, but takes ${type === "INT" ? "a whole number" : "a number"}.`;
    }
    case "BOOLEAN":
      return typeof value === "string" && !/^(true|)$/i.test(value)
        ? `${is}, which the server would read as true. Use true or false.`
        : undefined;
    case "STRING":
      return value === null ? 'has no value, which the server would read as the text "None".' : undefined;
    default:
      return LINK_ONLY.has(typeName(type)) && value !== null ? `${is}, but takes a link of type ${type}.` : undefined;
  }
}

function rangeFault(value: unknown, type: "INT" | "FLOAT", { min, max }: InputOptions): string | undefined {
  const exact = typeof value === "bigint" || (type === "INT" && typeof value === "string");
  const number = exact ? BigInt(value) : type === "INT" ? Math.trunc(Number(value)) : Number(value);
  if (min != null && number < min) return `is ${value}, below its minimum. The nearest valid value is ${min}.`;
  if (max != null && number > max) return `is ${value}, above its maximum. The nearest valid value is ${max}.`;
  return undefined;
}

/** Python's `in`, for which 1, 1.0 and True are equal, and "1" is not. */
function isAmong(value: unknown, choices: unknown[]): boolean {
  const plain = (item: unknown): unknown => (typeof item === "boolean" ? Number(item) : item);
  return choices.includes(value) || choices.map(plain).includes(plain(value));
}

function suggest(value: unknown, choices: unknown[]): string {
  const closest = nearest(String(value), choices.map(String), choices.length <= 6 ? 6 : 3).map((text) => quote(text));
  return choices.length <= 6 ? listSome(closest) : `${listSome(closest)} (the nearest of ${choices.length})`;
}

function choiceFault(value: unknown, spec: InputSpec): string | undefined {
  const choices = optionsOf(spec);
  if (!choices || spec[1]?.remote) return undefined;
  const wrong = (Array.isArray(value) ? value : [value]).find((item) => !isAmong(item, choices));
  if (wrong === undefined) return undefined;
  if (isModelFile(wrong)) {
    const installed = choices.length ? `Installed: ${suggest(wrong, choices)}.` : "The server has none of this kind.";
    return `is ${quote(wrong, 160)}, which is not installed. ${installed}`;
  }
  const valid = choices.length ? `Valid: ${suggest(wrong, choices)}.` : "The server offers none.";
  return `is ${quote(wrong)}, which is not a choice. ${valid}`;
}

/** A range or a list of choices that the value is outside of. Its type must already be right. */
export function boundsFault(value: unknown, spec: InputSpec): string | undefined {
  const [type, options = {}] = spec;
  return type === "INT" || type === "FLOAT" ? rangeFault(value, type, options) : choiceFault(value, spec);
}

/** A loader lists only the top of the input folder, so a name in a subfolder or with a suffix is left to the server. */
export function mediaFault(value: unknown, spec: InputSpec, kind: MediaKind | "mask"): string | undefined {
  const choices = optionsOf(spec) ?? [];
  const unlisted = spec[1]?.remote || (typeof value === "string" && /[/\\]| \[(input|output|temp)\]$/.test(value));
  if (unlisted || choices.includes(value)) return undefined;
  const absent = `is ${quote(value)}, which is not in the server's input folder.`;
  if (kind === "mask") return `${absent} Give the override mask: a file, or {"box":[x,y,width,height]}.`;
  const present = choices.length ? `, or one of ${suggest(value, choices)}` : "";
  return `${absent} Override it with your own ${kind} file${present}.`;
}

export function unwrap(value: unknown): unknown {
  return isObject(value) && "__value__" in value ? value.__value__ : value;
}
