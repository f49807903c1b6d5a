// The server's template gallery, and node packs' example workflows.
import { type Http, ifFound } from "./http.ts";

export const CORE_TEMPLATES = "default";

export interface GalleryTemplate {
  name: string;
  title?: string;
  description?: string;
  tags?: string[];
  models?: string[];
  usage?: number;
  /** Bytes of models. */
  size?: number;
  openSource?: boolean;
  io?: Partial<Record<"inputs" | "outputs", { mediaType?: string; nodeType?: string }[]>>;
}

export interface GallerySection {
  title?: string;
  type?: string;
  templates: GalleryTemplate[];
}

export async function gallery(http: Http): Promise<GallerySection[]> {
  return (await ifFound(http.json<GallerySection[]>("/templates/index.json"))) ?? [];
}

/** Names by pack. */
export async function packExamples(http: Http): Promise<Record<string, string[]>> {
  return (await ifFound(http.json<Record<string, string[]>>("/api/workflow_templates"))) ?? {};
}
