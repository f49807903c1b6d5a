// A workflow as the text to save.
import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../../base/errors.ts";
import { isObject, type JsonObject, parseJson, splitFence, stringifyJson } from "../../base/json.ts";
import { listSome, quote } from "../../base/text.ts";
import { lineEndOf } from "../../base/text-file.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import { compile } from "../../workflow/compile/index.ts";
import type { Document, WorkflowFile } from "../../workflow/document.ts";
import { escapeLifted } from "../../workflow/for-editor.ts";
import type { Prompt } from "../../workflow/prompt.ts";
import { envelopeKey } from "../../workflow/read.ts";

export type Format = WorkflowFile["format"];

function promptOf(document: Document, catalogue: Catalogue, source: WorkflowFile): Prompt {
  const { prompt, missingTypes } = compile(document, catalogue);
  if (source.format === "ui") {
    if (missingTypes.length === 0) return prompt;
    throw new Refusal(
      "unsupported",
      `API format would lose the values of nodes that are not installed: ${listSome(missingTypes.map((type) => quote(type)))}. Pass format: "ui", or install them.`,
    );
  }
  // A node of an API file keeps its own keys, the order of its inputs, and its lack of a title.
  const nodes = Object.entries(prompt).map(([id, node]) => {
    const old = Object.hasOwn(source.prompt, id) ? source.prompt[id] : undefined;
    if (!old) return [id, node];
    const names = Object.keys({ ...old.inputs, ...node.inputs }).filter((name) => Object.hasOwn(node.inputs, name));
    const inputs = Object.fromEntries(names.map((name) => [name, node.inputs[name]]));
    const { title } = document.nodes.find((own) => String(own.id) === id) ?? {};
    return [id, { ...old, inputs, ...(title !== old._meta?.title && { _meta: { ...old._meta, title } }) }];
  });
  return Object.fromEntries(nodes);
}

/** The document, which came from `source`, in a format. */
export function savedJson(document: Document, catalogue: Catalogue, source: WorkflowFile, format: Format): JsonObject {
  if (format === "api") return promptOf(document, catalogue, source);
  return escapeLifted(document, catalogue);
}

export function freshText(json: JsonObject): string {
  return `${stringifyJson(json, 2)}\n`;
}

/** In the old text's indentation and line ends, and inside the request body or Markdown fence that it may have been. */
export function textLike(oldText: string, json: JsonObject): string {
  const { before, json: old, after } = splitFence(oldText);
  const whole = parseJson(old);
  const key = envelopeKey(whole);
  const next = key && isObject(whole) ? { ...whole, [key]: json } : json;
  if (isDeepStrictEqual(next, whole)) return oldText;
  const indent = /^\s*\{\r?\n([ \t]+)/.exec(old)?.[1] ?? "";
  const text = stringifyJson(next, indent).replaceAll("\n", lineEndOf(old));
  return before + text + old.slice(old.trimEnd().length) + after;
}
