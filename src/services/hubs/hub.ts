// What the readers of each hub's links share.
import { unescape as decode } from "node:querystring";
import { Refusal } from "../../base/errors.ts";
import { listSome, quote } from "../../base/text.ts";
import { formatOf } from "./formats.ts";
import type { Address, Reach } from "./request.ts";

/** What a hub says of a model. It is a stranger's text. */
export interface About {
  /** The model that it was made on, as the hub names it. */
  base?: string;
  triggers?: string[];
}

/** One file, and what its hub publishes about it. */
export interface HubFile extends Address {
  name: string;
  /** The model folder that the hub suggests. */
  folder?: string;
  size?: number;
  sha256?: string;
  /** On Hugging Face itself, though not on its CDN, a long ETag is the SHA-256. */
  etagIsHash?: boolean;
  /** Where a person can read about it. */
  page?: string;
  /** It may take a request, so it is asked only once the file is wanted. */
  about?(reach: Reach): Promise<About>;
}

/** `wanted` is a file name, to choose among those of a page. */
export type Hub = (link: URL, wanted: string | undefined, reach: Reach) => Promise<HubFile>;

export function baseName(path: string): string {
  return path.replace(/^.*[/\\]/s, "");
}

export function nameIn(url: URL): string {
  return baseName(decode(url.pathname));
}

export function asSha256(text: unknown): string | undefined {
  return /^(?:sha256:|W\/)?"?([0-9a-f]{64})"?$/i.exec(String(text))?.[1]?.toLowerCase();
}

/** The model file that a page means: the one named, or its only one. Copies in a pickle format do not count. */
export function onlyModel<T extends { name: string }>(files: T[], wanted: string | undefined, page: string): T {
  const models = files.filter(({ name }) => formatOf(name));
  const named = models.filter(({ name }) => wanted && baseName(name) === baseName(wanted));
  const safe = models.filter(({ name }) => formatOf(name)?.name !== "pickle");
  const [only, ...others] = [named, safe, models].find((list) => list.length) ?? [];
  if (!only) throw new Refusal("not_found", `${page} has no model file.`);
  if (others.length === 0) return only;
  const names = [only, ...others].map(({ name }) => quote(name, 120));
  throw new Refusal(
    "ambiguous",
    `${page} has ${names.length} model files. Give one's link or filename: ${listSome(names, 12)}.`,
  );
}
