// The two kinds of text that the editor rewrites before a run. The server knows neither.
import { graphsOf } from "../document.ts";
import type { Random } from "../draws.ts";
import type { View } from "../view.ts";

// An unclosed comment matches to the end and is kept, so that many of them cost one pass.
const COMMENT = /\/\*[\s\S]*?(\*\/|$)|\/\/.*/g;
const TOKEN = /\\[\s\S]|[{|}]|[^\\{|}]+|\\/g;

function stripComments(text: string): string {
  return text.replace(COMMENT, (comment, end) => (end === "" ? comment.replace(/\/\/.*/g, "") : ""));
}

/**
 * Strips comments and turns each `{a|b}` into one of its choices. `\{`, `\|` and `\}` are plain characters.
 * `place` tells this text's draws from those of other texts.
 */
export function expandChoices(text: string, random: Random, place: string): string {
  if (!/[{\\/]/.test(text)) return text;
  const open: { before: string; choices: string[] }[] = [];
  let current = "";
  let count = 0;
  const close = (): void => {
    const { before, choices } = open.pop() as (typeof open)[number];
    choices.push(current);
    // Braces with one choice, which escape a slash, must not shift the numbers of the real choices after them.
    const draw = choices.length > 1 ? random(`choice ${++count} of ${place}`) : 0;
    current = before + choices[Math.floor(draw * choices.length)];
  };
  for (const [token] of stripComments(text).matchAll(TOKEN)) {
    const block = open.at(-1);
    if (token === "{" || (block && token === "|")) {
      if (token === "{") open.push({ before: current, choices: [] });
      else block?.choices.push(current);
      current = "";
    } else if (block && token === "}") close();
    else current += /^\\[{|}]$/.test(token) ? token[1] : token;
  }
  while (open.length > 0) close();
  return current;
}

function formatDate(format: string, date: Date): string {
  const parts: Record<string, number> = {
    M: date.getMonth() + 1,
    d: date.getDate(),
    h: date.getHours(),
    m: date.getMinutes(),
    s: date.getSeconds(),
  };
  return format.replace(/yyy?y?|MM?|dd?|hh?|mm?|ss?/g, (field) => {
    if (field === "yyy") return field;
    if (field[0] === "y") return String(date.getFullYear()).slice(-field.length);
    return String(parts[field[0] as string]).padStart(field.length, "0");
  });
}

/** Fills in `%date:yyyy-MM-dd%` and `%Node.widget%`, and leaves the server's own `%width%` and the like. */
export function expandPrefix(text: string, view: View, now: Date): string {
  return text.replace(/%([^%]+)%/g, (whole, pattern: string) => {
    if (pattern.startsWith("date:")) return formatDate(pattern.slice("date:".length), now);
    const [name, widgetName, ...rest] = pattern.split(".");
    if (widgetName === undefined || rest.length > 0) return whole;
    const nodes = graphsOf(view.document).flatMap((graph) => graph.nodes);
    const node =
      nodes.find(({ type, properties }) => (properties?.["Node name for S&R"] ?? type) === name) ??
      nodes.find((other) => view.title(other) === name);
    const widget = node && view.widget(node, widgetName);
    return widget ? String(widget.value ?? "").replace(/[/?<>\\:*|"\p{Cc}]/gu, "_") : whole;
  });
}
