// The small pieces that replies and refusals are worded with.
import { distance } from "fastest-levenshtein";
import { stringifyJson } from "./json.ts";

export function clip(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1).toWellFormed()}…`;
}

/** A value or a stranger's text as quoted data on one line, so that it cannot pass for our own words. */
export function quote(value: unknown, max = 80): string {
  return typeof value === "string" ? JSON.stringify(clip(value, max)) : clip(stringifyJson(value) ?? "nothing", max);
}

/** A stranger's name for a file or a class: bare if it is one word, and quoted if it could pass for a sentence. */
export function quoteName(name: string): string {
  return /^[\w./+|@-]{1,120}$/.test(name) ? name : quote(name, 120);
}

/** `a, b, c and 7 more` */
export function listSome(items: readonly string[], max = 10, separator = ", "): string {
  const rest = items.length - max;
  return items.slice(0, max).join(separator) + (rest > 0 ? `${separator}and ${rest} more` : "");
}

/** The candidates most like `wanted`, best first. One that contains it beats one that is merely close. */
export function nearest(wanted: string, candidates: Iterable<string>, count = 1): string[] {
  const needle = wanted.slice(0, 200).toLowerCase();
  return Array.from(candidates, (candidate) => {
    const text = candidate.toLowerCase();
    const gap = distance(needle, text) / Math.max(needle.length, text.length, 1);
    return { candidate, gap: text.includes(needle) ? gap / 4 : gap };
  })
    .sort((a, b) => a.gap - b.gap)
    .slice(0, count)
    .map(({ candidate }) => candidate);
}

/** Decimal units, as model hubs and disk makers count them. */
export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function formatSeconds(seconds: number): string {
  return seconds < 120 ? `${Number(seconds.toFixed(seconds < 10 ? 1 : 0))} s` : `${Math.round(seconds / 60)} min`;
}

export interface PageRequest {
  limit?: number;
  offset?: number;
}

/** One page of a list, and the line that says how to get the rest. */
export function pageOf<T>(all: readonly T[], request: PageRequest, usualLimit: number): { items: T[]; more?: string } {
  const start = request.offset ?? 0;
  const end = start + (request.limit ?? usualLimit);
  return { items: all.slice(start, end), more: moreLine(all.length, end) };
}

/** How to get the rest of a list of `total` items, after a page that stops at `end`. */
export function moreLine(total: number, end: number): string | undefined {
  return total > end ? `${total - end} more: narrow the query, or pass offset ${end}.` : undefined;
}

/** A test for text that holds every word of the query, in any case. */
export function matcher(query = ""): (text: string) => boolean {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

/** The lines that are there, as one text. */
export function lines(...parts: (string | false | 0 | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}

/** Cents, and for a small amount as many digits as it takes to show it. */
export function formatDollars(amount: number): string {
  const digits = amount < 1 ? Number(amount.toPrecision(3)).toFixed(8) : amount.toFixed(2);
  return `$${digits.replace(/(?<=\.\d{2,})0+$/, "")}`;
}

/** `2026-03-31 14:05`, by this machine's clock. */
export function localTime(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}
