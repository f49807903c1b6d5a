// Telling a credential from other text: by what its input is called, or by its own shape.
import { isObject } from "./json.ts";

/** Services that bill by the call. Names that local models or effects share, such as Ideogram and Luma, are left out. */
export const HOSTED_SERVICES =
  "openai|chatgpt|dalle|openrouter|anthropic|claude|gemini|groq|grok|xai|fal|replicate|elevenlabs|runway|kling|recraft|midjourney|dashscope|deepl|perplexity|siliconflow|runninghub|runware|bizyair|wavespeed|volcengine|bedrock|vertexai";

const OWNERS = `${HOSTED_SERVICES}|api|access|auth|bearer|refresh|session|secret|private|licen[sc]e|subscription|app|bot|client|account|service|personal|oauth|jwt|google|azure|aws|stability|bfl|ideogram|luma|minimax|mistral|deepseek|together|cohere|zhipu|ark|hf|huggingface|civitai|modelscope|github|discord|telegram|slack|notion|dropbox|eagle|imgbb`;

/** Tested on a name's words. `max_tokens`, `cache_key`, `keyframes` and `t5xxl_erase_token` are no credentials. */
const NAME = new RegExp(
  `\\b(${OWNERS}) ?(keys?|token|secret)\\b|\\b(api ?key|secret|pass ?(word|wd|phrase)|pwd|credentials?|authorization|cookies?)\\b|^(token|auth|bearer|sk)$|密钥|令牌|密码`,
);
/** These hold where a credential is kept, or whether to use it. */
const ABOUT_ONE = /\b(file|path|env|var|variable|name|header|source|mode|type)$/;

/** `openRouterKey_2` as `openrouter key 2`: lower case, with spaces between words. */
export function wordsOf(name: string): string {
  return name
    .replace(/(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[\s_./|()-]+/g, " ")
    .toLowerCase()
    .replace(/\bopen (ai|router)\b/g, "open$1")
    .trim();
}

export function isCredentialName(name: string): boolean {
  return /key|token|secret|pass|pwd|cred|auth|cookie|bearer|sk$|[密令]/i.test(name) && NAME.test(wordsOf(name));
}

/** Whether an input of this name holds the credential itself. An override's key has the node before a dot. */
export function holdsCredential(name: string): boolean {
  const input = name.slice(name.lastIndexOf(".") + 1);
  return isCredentialName(input) && !ABOUT_ONE.test(wordsOf(input));
}

/** Keys that say what they are. A bare hash never counts. */
const KEYS = [
  /sk[-_](?=[\w-]{0,200}?[A-Za-z\d]{16})[\w-]{24,}/,
  /(?:hf|r8|gh[pousr]|gsk|key|rpa)_[A-Za-z\d]{30,}/,
  /(?:xai|pplx|tvly)-[A-Za-z\d]{30,}/,
  /(?:github_pat_|nvapi-|xox[abp]-)[\w-]{30,}/,
  /comfyui-[0-9a-f]{32,}/,
  /AIza[\w-]{35}/,
  /AKIA[A-Z\d]{16}/,
  /eyJ[\w-]{10,2000}\.eyJ[\w-]{10,}\.[\w-]{10,}/,
  // fal, then Telegram.
  /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}:[0-9a-f]{32}/,
  /\d{8,10}:AA[\w-]{33}/,
];
/** What comes before a credential in an address, a header or a log, and what the credential may be made of. */
const PLACES = [
  [/:\/\/[^\s/:@"]{1,100}:/, /[^\s/@"\\]+(?=@)/],
  [/[?&](?:[\w-]{0,20}(?:token|api[_-]?key|secret|password|signature|credential)|key|sig|auth)=/, /[\w%.~+/=-]{8,}/],
  [/\b(?:Bearer|[Aa]uthorization\W{1,6}Basic) /, /(?=[\w.~+/-]{0,40}[\d=])[\w.~+/=-]{12,}/],
  [
    /(?:api[_-]?key|(?:access|auth|api)[_-]token|password)\\?["']?\s?[:=]\s?\[?\\?["']?/,
    /(?=[\w-]{0,40}\d)[\w-]{16,}(?![\w-]|\.[a-z])/,
  ],
  [/\/api\/webhooks\/\d{1,30}\//, /[\w-]{30,}/],
] as const;

const KEY = new RegExp(`(?<![\\w-])(?:${KEYS.map(({ source }) => source).join("|")})(?![\\w-]|\\.[a-z]{2,11}\\b)`, "g");
const PLACED = PLACES.map(([before, value]) => new RegExp(`${before.source}(${value.source})`, "gi"));

/** The parts of a text that are shaped like credentials. */
export function shapedIn(text: string): string[] {
  // In JSON, the letter of an escape such as \n would seem to be part of the key after it.
  const keys = text.replace(/\\[nrt]/g, " ").match(KEY) ?? [];
  return [...keys, ...PLACED.flatMap((place) => Array.from(text.matchAll(place), ([, value]) => value as string))];
}

/** What authors leave where a key should go, and the names of files and variables that hold one. */
const STAND_IN =
  /^(.{0,4}|\W+|false|empty|token|default|ollama|lm-studio|\[secret\]|[$%<{].*[%>}]|\$[A-Z_]+|[A-Z_]+_(KEY|TOKEN)|(sk-)?[x.*]+)$|^(your|enter|insert|paste|put)[ _-].*(key|token|here)\W*$|\.(txt|json|ya?ml|ini|env)$/i;

export function isTypedSecret(value: unknown): value is string {
  return typeof value === "string" && !STAND_IN.test(value.trim());
}

/** What any JSON holds under a credential's name: `{api_key: v}`, `{input: "api_key", value: v}` or `"3.api_key=v"`. */
export function namedIn(json: unknown, depth = 0): string[] {
  if (typeof json === "string") {
    const [, name = "", value] = /^([\w.: -]{1,80})=(.+)$/s.exec(json) ?? [];
    return holdsCredential(name) && isTypedSecret(value) ? [value] : [];
  }
  if (typeof json !== "object" || !json || depth > 8) return [];
  const label = isObject(json) && (json.input ?? json.widget ?? json.name);
  return Object.entries(json).flatMap(([key, value]) =>
    holdsCredential(key === "value" && typeof label === "string" ? label : key)
      ? [value].flat().filter(isTypedSecret)
      : namedIn(value, depth + 1),
  );
}
