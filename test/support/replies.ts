// Snapshots of replies: the text that a model reads, and the data that `--json` prints.
// After a change that is meant, `bun test test/replies/<file> -u` records it. Read the diff before committing.
// That also drops the snapshots of cases that it skips, so cases that need Python or Chromium have files of their own.

import { expect, test } from "bun:test";
import { realpathSync } from "node:fs";
import { sep } from "node:path";
import { WINDOWS } from "./needs.ts";

/** What differs from one run to the next, and what stands in its place. */
const CHANGING = [
  [/^Time: .*/gm, "Time: <by node>"],
  [/(?<="node_seconds": )\[[^\]]*\]/g, '"<slowest first>"'],
  [/^[\da-f]{8}(?= \d{4}-)|(?<=")[\da-f]{8}(?=")/gm, "<short id>"],
  [/\b(127\.0\.0\.1|localhost):\d+/g, "$1:<port>"],
  [/\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z| UTC)?|\b\d{4}-\d\d-\d\d\b/g, "<date>"],
  [/(?<![\w.])\d+(\.\d+)? (ms|s)\b(?! long)/g, "<time>"],
  [/("(\w*seconds\w*|\w+_ms|modified|created|started|ended|\w+_at|pid|free\w*)": )[\d.]+/g, '$1"<number>"'],
  [/(?<!of [\d.]*)[\d.]+ [kMGT]?B(?= (is )?free)/g, "<size>"],
  [/(?<=Python |"(python_)?version": ")3\.\d+\.\d+/g, "<version>"],
  [/venv\/Scripts\/python\.exe/g, "venv/bin/python"],
  [/python3\.\d+/g, "python<version>"],
  [/\b(pid|process) \d+/g, "$1 <pid>"],
];

/** These are numbered as they appear, so that a snapshot still shows which are the same. */
const IDS = [
  ["id", /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/g],
  ["key", /(?<=\b(sweep|task|batch|cp)-)[\da-f]{8,}\b/g],
  ["token", /(?<=confirm"?: \\?")\w+/g],
  ["question", /\b[\da-f]{6}-[\da-f]{8}\b/g],
  ["tab", /(?<=\btab |canvas:|"tab": "|"name": ")[\da-f]{6}\b/g],
  ["digest", /(?<= \()[\da-f]{6}(?=\))/g],
];

/** A path in a scratch folder is spelt as on Unix. In JSON each backslash is doubled, also more than once. */
function withoutScratch(text) {
  const separator = WINDOWS ? String.raw`\\+` : "/";
  const parts = [...realpathSync(globalThis.scratchRoot).split(sep).map(RegExp.escape), String.raw`t-\w+`];
  const below = String.raw`(?:${separator}(?:Мой ComfyUI \(1\)|[^\s\\/"]+))*`;
  const path = new RegExp(`${parts.join(separator)}(${below})`, "g");
  return text.replace(path, (_, rest) => `<folder>${rest.replace(new RegExp(separator, "g"), "/")}`);
}

/** Replaces ids, times, ports and paths. */
export function normalise(text) {
  let result = withoutScratch(text);
  for (const [name, pattern] of IDS) {
    const seen = [...new Set(result.match(pattern))];
    for (const [index, id] of seen.entries()) result = result.replaceAll(id, `<${name}${index + 1}>`);
  }
  for (const [pattern, replacement] of CHANGING) result = result.replace(pattern, replacement);
  return result;
}

/** Indented, but for an object or list that holds no other, which takes one line. */
function jsonOf(value, indent = "") {
  if (typeof value === "bigint") return `${value}`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const isList = Array.isArray(value);
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  const items = entries.map(([key, each]) => `${isList ? "" : `"${key}": `}${jsonOf(each, `${indent}  `)}`);
  const isFlat = entries.every(([, each]) => each === null || typeof each !== "object");
  const body = isFlat ? items.join(", ") : `\n${items.map((item) => `${indent}  ${item}`).join(",\n")}\n${indent}`;
  return isList ? `[${body}]` : `{${body}}`;
}

function render({ text, data, isError, images = [] }) {
  const parts = [isError ? "[error]" : "[ok]", text, ...images.map(({ mimeType }) => `[${mimeType}]`)];
  const json = data ? jsonOf(data).replace(JSON.stringify(text), '"<the text>"') : "none";
  return [...parts, `[json] ${json}`].join("\n");
}

function shapeOf(value) {
  if (Array.isArray(value)) return value.slice(0, 1).map(shapeOf);
  if (value === null || typeof value !== "object") return typeof value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, shapeOf(each)]));
}

/** For a reply that mostly repeats bundled content or another program's output: its first lines, and the keys and types of its data. */
export function outline(reply, lines = 2) {
  const start = reply.text.split("\n").slice(0, lines);
  return { ...reply, text: [...start.map((line) => line.slice(0, 200)), "…"].join("\n"), data: shapeOf(reply.data) };
}

/** One test for each entry, whose function gives a tool's reply, or a list of replies in the order of their calls. */
export function snapshots(cases) {
  for (const [name, replyOf] of Object.entries(cases)) {
    test(name, async () => {
      const replies = [await replyOf()].flat();
      expect(normalise(replies.map(render).join("\n\n"))).toMatchSnapshot();
    });
  }
}

/** Callers for `easel`: a person who answers every plan in one way. */
export const AGREES = { approve: async () => "yes" };
export const DECLINES = { approve: async () => "no" };

export const tokenIn = ({ text }) => /confirm: "(\w+)"/.exec(text)?.[1];
