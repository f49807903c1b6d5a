// What a request says that the user has, and wants back.
import type { Medium } from "./entry.ts";
import { hasStopWord, tokenize } from "./words.ts";

const MENTIONS: [Medium, string][] = [
  ["3d", "3d|mesh|glb|stl|obj|fbx|low poly|blender|unity|unreal"],
  ["video", "video|vid|clip|movie|film(?! grain)|footage|animation|animate|mp4|gif|vlog|reel|tiktok"],
  ["audio", "audio|sound|song|jingle|music|speech|voice|vocal|mp3|wav|podcast"],
  [
    "image",
    "image|img|picture|pic|photo|photograph|snapshot|selfie|headshot|portrait|still|illustration|drawing|painting|sketch|art|artwork|logo|poster|wallpaper|jpe?g|png",
  ],
];

/** Words that mark a medium as something that the user already has. */
const IN_HAND =
  "my|our|this|these|existing|two|several|(?:from|in|of|on|over|through|have|edit|upscale|describe|animate|turn|extend|split|fix|restore) (?:an?|the|one)";
/** So does any verb but these, as in "blur a photo". A photo "of" something is one that is yet to be made. */
const MAKING = [
  "make|create|generate|produce|craft|build|design|imagine|get|need|want|show|just|for|like|as",
  "draw|paint|sketch|illustrate|render|take|shoot|film|sculpt|model|compose|write|record|sing|play|synthesi[sz]e",
].join("|");
const ACTED_ON = `(?:^(?!(?:${MAKING}) )\\w+|\\b(?:add|apply) .+ to) (?:an?|the)`;
/** Words that point at something in hand without naming its medium. */
const POINTING = /\b(this|these|him|it|(?<!for )my)\b/;
const QUESTION = /^(what|who|where|how many)( \w+){0,3} (is|are) .*\b(this|these|my)\b/;
/** "A glowing forest" names what is to be made from nothing. */
const DESCRIPTION = /^an? /;
const FROM_TEXT = /\b(text|txt) to\b|\bfrom (\w+ ){0,3}(text|prompt|description|words|scratch)/;

const mentions = (pattern: (names: string) => string): ((text: string) => Medium[]) => {
  const patterns = MENTIONS.map(([medium, names]) => [medium, new RegExp(pattern(`(?:${names})s?\\b`))] as const);
  return (text) => patterns.filter(([, each]) => each.test(text)).map(([medium]) => medium);
};
const named = mentions((names) => `\\b${names}`);
const ADJECTIVES = "(?:(?!(?:an?|to|into|as|in|for|with) )[\\w']+ ){0,2}";
const inHand = mentions(
  (names) =>
    `\\b(?:${IN_HAND}) ${ADJECTIVES}${names}|${ACTED_ON} ${ADJECTIVES}${names}(?! (?:of|from|about|showing)\\b)|\\b${names} (?:in)?to\\b`,
);
const aimedAt = mentions((names) => `\\b(?:in)?to (?:an? )?(?:\\w+ )?${names}`);

export interface Request {
  /** Empty for text alone. */
  takes: Medium[];
  /** Whether the request says what it `takes`, which is otherwise a guess. */
  saysTakes: boolean;
  makes: Medium;
  saysMakes: boolean;
  /** An English phrase, rather than a name or a keyword or two. */
  isProse: boolean;
}

export function understand(query: string): Request {
  const text = query.toLowerCase().replace(/[-_]/g, " ");
  const held = inHand(text);
  const fromText = FROM_TEXT.test(text);
  const takes: Medium[] = held.length || fromText || !POINTING.test(text) ? held : ["image"];
  // Whoever wants a video as "an oil painting" names a look, not a medium.
  const isNew = (medium: Medium): boolean => !held.includes(medium) && !(medium === "image" && held.includes("video"));
  const wanted = QUESTION.test(text) ? "text" : (aimedAt(text).find(isNew) ?? named(text).find(isNew));
  return {
    takes,
    saysTakes: held.length > 0 || fromText || (takes.length === 0 && DESCRIPTION.test(text)),
    makes: wanted ?? held[0] ?? "image",
    saysMakes: wanted !== undefined,
    isProse: hasStopWord(text) || (wanted !== undefined && tokenize(text).length > 2),
  };
}
