// The manual's pages, read as Markdown: their examples, links and headings.
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dir, "../..");

const FENCE = /^( *)```(\w*)\n([\s\S]*?)^\1```$/gm;
const FENCE_OR_SPAN = new RegExp(`${FENCE.source}|\`([^\`]+)\``, "gm");
const SHELLS = ["sh", "bash", "shell", "bat", "powershell"];
/** Within a sentence, only what starts with one of these programs is taken for a command. */
const INLINE_COMMAND = /^([A-Z_]+=\S+ )*(comfy-easel|bun|npx|npm|deno|curl|comfy) \S/;

function isJson(text) {
  try {
    return Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}

function examplesInFence(language, body) {
  if (SHELLS.includes(language)) {
    const lines = body.split("\n").map((line) => line.replace(/(^|\s)#.*/, "").trim());
    return lines.filter(Boolean).map((text) => ({ kind: "command", text }));
  }
  // A comment that names a tool starts the next call.
  if (language.startsWith("json"))
    return body.split(/^(?=\/\/ comfyui_)/m).map((text) => ({ kind: "call", text: text.trim() }));
  // A fence with no language shows a reply.
  return language ? [{ kind: language, text: body }] : [];
}

function examplesInSpan(span) {
  const text = span.replace(/\s*\n\s*/g, " ").replaceAll("\\|", "|");
  if (INLINE_COMMAND.test(text)) return [{ kind: "command", text }];
  return text.startsWith("{") && isJson(text) ? [{ kind: "values", text }] : [];
}

/** As GitHub makes it. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, "")
    .replaceAll(" ", "-");

function readPage(name) {
  const text = readFileSync(join(ROOT, name), "utf8").replaceAll("\r\n", "\n");
  const prose = text.replace(FENCE, "");
  return {
    name,
    text,
    examples: [...text.matchAll(FENCE_OR_SPAN)].flatMap(([, , language, body, span]) =>
      span ? examplesInSpan(span) : examplesInFence(language, body),
    ),
    links: [...prose.replace(/`[^`]+`/g, "").matchAll(/\]\(([^)\s]+)\)/g)].map(([, target]) => target),
    anchors: [...prose.matchAll(/^#+ (.+)$/gm)].map(([, heading]) => anchorOf(heading)),
    spans: [...prose.matchAll(/`([^`]+)`/g)].map(([, span]) => span),
  };
}

export const PAGES = ["README*.md", "docs/*.md"]
  .flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(ROOT)])
  .sort()
  .map((name) => readPage(name.replaceAll("\\", "/")));

export const pageNamed = (name) => PAGES.find((page) => page.name === name);
