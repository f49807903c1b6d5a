// The server's template gallery, and node packs' example workflows.

import { HttpError, ifFound } from "../../base/net/errors.ts";
import type { Http } from "./http.ts";

export const CORE_TEMPLATES = "default";

export interface GalleryTemplate {
  name: string;
  title?: string;
  description?: string;
  tags?: string[];
  models?: string[];
  usage?: number;
  /** Of its models; read it with `modelBytesOf`. */
  size?: number;
  minComfyUIVersion?: string;
  openSource?: boolean;
  io?: Partial<Record<"inputs" | "outputs", { mediaType?: string; nodeType?: string }[]>>;
}

export interface GallerySection {
  title?: string;
  type?: string;
  templates: GalleryTemplate[];
}

/** What the gallery tells agents about a template, where it does. */
export interface TemplateBrief {
  name: string;
  task?: string;
  description?: string;
  /** Such as `image×2: the two frames`. */
  io?: Partial<Record<"inputs" | "outputs", string[]>>;
}

const indexes = new WeakMap<Http, Map<string, { etag: string | null; text: string; sections: unknown[] }>>();
const NO_SECTIONS: never[] = [];

/** Asked for every time, but sent and parsed only when it has changed: until then it is the same array. */
async function readIndex<T extends { templates: unknown[] }>(http: Http, name: string): Promise<T[]> {
  const cache = indexes.get(http) ?? new Map();
  indexes.set(http, cache);
  const known = cache.get(name);
  const path = `/templates/${name}`;
  try {
    const response = await ifFound(http.request(path, { headers: known?.etag ? { "if-none-match": known.etag } : {} }));
    if (!response) return NO_SECTIONS;
    const text = await response.text();
    const parsed = known?.text === text ? known.sections : http.parse(text, path, { exact: false });
    if (!Array.isArray(parsed) || !parsed.every((section) => Array.isArray(section?.templates))) return NO_SECTIONS;
    cache.set(name, { etag: response.headers.get("etag"), text, sections: parsed });
    return parsed;
  } catch (error) {
    if (known && error instanceof HttpError && error.status === 304) return known.sections;
    throw error;
  }
}

export function gallery(http: Http): Promise<GallerySection[]> {
  return readIndex(http, "index.json");
}

export function galleryBriefs(http: Http): Promise<{ templates: TemplateBrief[] }[]> {
  return readIndex(http, "index.mcp.json");
}

/** Where a template's file is served. `nodePack` is CORE_TEMPLATES for the gallery's own. */
export function templateRoute(nodePack: string, name: string): string {
  const folder = nodePack === CORE_TEMPLATES ? "/templates" : `/api/workflow_templates/${encodeURIComponent(nodePack)}`;
  return `${folder}/${encodeURIComponent(name)}.json`;
}

/** Names by node pack. */
export async function packExamples(http: Http): Promise<Record<string, string[]>> {
  return (await ifFound(http.json<Record<string, string[]>>("/api/workflow_templates"))) ?? {};
}

/** Older galleries give gigabytes. No model is smaller than this in bytes, and none larger in gigabytes. */
const MOST_GIGABYTES = 10_000;

export function modelBytesOf({ size }: GalleryTemplate): number | undefined {
  if (!size) return undefined;
  return size < MOST_GIGABYTES ? Math.round(size * 1e9) : size;
}

/** The gallery's entry for a reference to one of its templates. */
export async function galleryEntry(ref: string | undefined, http: Http): Promise<GalleryTemplate | undefined> {
  const prefix = `template:${CORE_TEMPLATES}/`;
  if (!ref?.startsWith(prefix)) return undefined;
  return (await gallery(http)).flatMap((section) => section.templates).find(({ name }) => prefix + name === ref);
}
