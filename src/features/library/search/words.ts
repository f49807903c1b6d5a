// From users' words to the gallery's.
import type { Medium } from "./entry.ts";

const STOP_WORDS = new Set(
  "a an and any are as at be by can create do for from generate generation get give goes has have her his i in into is it its just make me my need of on only or please some that the their this to turn use using want what with workflow you your".split(
    " ",
  ),
);

const SAME_WORD = new Map(
  Object.entries({
    image: "picture pic photo photograph img shot",
    video: "clip movie film footage vid",
    audio: "sound",
    upscale: "upscaler upres",
    edit: "editor",
    "3d": "mesh",
    color: "colour",
    text: "txt",
  }).flatMap(([word, others]) => others.split(" ").map((other) => [stem(other), stem(word)])),
);

/** How people ask for each of the gallery's tasks. */
const PHRASES: [RegExp, string][] = [
  [/\b(t2i|txt2img)\b/, "text to image"],
  [/\b(i2i|img2img)\b/, "image to image"],
  [/\b(t2v|txt2vid)\b/, "text to video"],
  [/\b(i2v|img2vid|animate|to life)\b/, "image to video"],
  [/bigger|larger|enlarge|sharp|resolution|(higher|better) quality|hi-?res|\b[248]k\b|blurry/, "upscale"],
  [/transparent|cut ?out|no background|green ?screen/, "remove background"],
  [/\b(song|jingle|tune\b|lyric|melody|beat|instrumental|soundtrack)/, "music"],
  [/aloud|narrat|voice.?over|\btts\b/, "speech"],
  [/\b(talk|speak|sing)(s|ing)?\b|\bdub/, "lip sync"],
  [/inpaint|masked|paint over|erase|get rid of/, "inpainting"],
  [/outpaint|uncrop|borders|zoom out|wider/, "outpainting expand"],
  [/(first|start).*(last|end) (frame|image)|keyframe/, "flf2v"],
  [/smooth|\bfps\b|frames per|slow.?mo/, "frame interpolation"],
  [/edges|sketch|line ?art|outline|scribble/, "canny controlnet"],
  [/\b(change|combine|merge|together|replace|modify|alter|retouch|recolou?r)\b/, "edit"],
  [/lighting|\blit\b/, "relight"],
  [/clothes|clothing|outfit|garment/, "virtual try-on"],
  [/\bswap/, "replacement"],
  [/danc|movement|choreograph/, "motion control"],
  [/longer|continue/, "extension"],
  [/mask out|isolate an?|select an?/, "segmentation"],
  [/describe|caption|\bllm\b|language model|\bchat/, "llm"],
  [/manga|waifu/, "anime"],
];

const MENTIONS: [Medium, string][] = [
  ["3d", "3d|mesh|glb"],
  ["video", "video|clip|movie|film|footage|animation"],
  ["audio", "audio|sound|song|jingle|music|speech|voice"],
  ["image", "image|picture|pic|photo|portrait|illustration|drawing|painting|sketch|shot|logo|poster|wallpaper"],
];

/** Words that mark a medium as something that the user already has. */
const IN_HAND =
  "my|this|these|that|existing|(?:from|in|of|on|edit|upscale|describe|animate|turn|extend|split) (?:an?|the)";

function stem(word: string): string {
  return word.length > 3 ? word.replace(/(?<=\w{3})(ing|ed|es|e|(?<!s)s)$/, "") : word;
}

/** Splits `LoadImage`, `wan2.2_i2v` and "Wan 2.2" alike. Joined forms such as `faceid` are kept beside their parts. */
export function tokenize(text: string): string[] {
  return (text.match(/\d+d\b|[\p{L}\p{N}]+(?:\.\d+)?/giu) ?? []).flatMap((word) => {
    const parts = word.split(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?<=\p{L}{2})(?=\d+(?:\.\d+)?$)/u);
    return parts.length > 1 ? [word, ...parts, ...parts.slice(1).map((part, index) => parts[index] + part)] : word;
  });
}

export function termOf(token: string): string | null {
  const word = token.toLowerCase();
  return STOP_WORDS.has(word) ? null : (SAME_WORD.get(stem(word)) ?? stem(word));
}

export interface Request {
  /** The gallery's names for what was asked. */
  implied: string[];
  /** Undefined where the request does not say; empty for text alone. */
  takes?: Medium[];
  makes?: Medium;
}

export function understand(query: string): Request {
  const typed = query.toLowerCase().replace(/[-_]/g, " ");
  const implied = PHRASES.filter(([pattern]) => pattern.test(typed)).map(([, task]) => task);
  const text = [typed, ...implied].join(". ");
  const mentioned = (pattern: (names: string) => string): Medium[] =>
    MENTIONS.filter(([, names]) => new RegExp(pattern(names)).test(text)).map(([medium]) => medium);

  const takes = mentioned((names) => `\\b(?:${IN_HAND}) (?:\\w+ )?(?:${names})s?\\b|\\b(?:${names})s? (?:in)?to\\b`);
  const [target] = mentioned((names) => `\\b(?:in)?to (?:an? )?(?:${names})`);
  const wanted = mentioned((names) => `\\b(?:${names})s?\\b`).filter((medium) => !takes.includes(medium));
  const makes = implied.includes("llm")
    ? "text"
    : implied.includes("lip sync")
      ? "video"
      : (target ?? wanted[0] ?? takes[0]);
  const fromText =
    /\btext to\b|\bfrom (just )?(an? )?(text|prompt|description)/.test(text) ||
    (makes && !implied.length && /^(make|draw|generate|create|paint|an?)\b/.test(text));
  if (!takes.length && fromText && makes) implied.push(`text to ${makes}`);
  return { implied, makes, takes: takes.length ? takes : fromText ? [] : undefined };
}
