// Entries for the workflows that others have described: the gallery, node packs' examples, blueprints and our own packs.

import { listPacks } from "../../../bundled/index.ts";
import { totalBytesOf } from "../../../bundled/manifest.ts";
import type { Blueprint } from "../../../services/comfy/blueprints.ts";
import {
  CORE_TEMPLATES,
  type GallerySection,
  type GalleryTemplate,
  modelBytesOf,
  type TemplateBrief,
} from "../../../services/comfy/templates.ts";
import type { Entry, Shape } from "./entry.ts";
import { mediaNamed, shapeOfTask } from "./shape.ts";

/** Tags that say nothing of the task. */
const BROAD_TAG = /^(API|Image|Video|Audio|3D)$/;
/** A bundled pack or a blueprint ranks like a template that was opened this often. */
const PACK_USAGE = 1000;

function galleryShape(section: GallerySection, { io, tags = [] }: GalleryTemplate, brief?: TemplateBrief): Shape {
  const implied = tags.filter((tag) => tag.includes(" to ")).map(shapeOfTask);
  const types = (side: "inputs" | "outputs"): (string | undefined)[] => io?.[side]?.map((end) => end.mediaType) ?? [];
  const takes = mediaNamed([...types("inputs"), ...(brief?.io?.inputs ?? [])]);
  // Workflows for sound, meshes and video often show pictures as their outputs' thumbnails.
  const makes = [
    section.type === "image" ? [] : mediaNamed([section.type]),
    takes.filter((medium) => medium === "video"),
    mediaNamed(types("outputs")),
    implied.flatMap((shape) => shape.makes),
    mediaNamed(brief?.io?.outputs ?? []),
  ].find((media) => media.length);
  return {
    takes: takes.length || brief ? takes : (implied[0]?.takes ?? []),
    makes: tags.includes("Text Generation") ? ["text"] : (makes ?? ["image"]),
  };
}

export function galleryEntries(sections: GallerySection[], briefs: { templates: TemplateBrief[] }[]): Entry[] {
  const byName = new Map(briefs.flatMap(({ templates }) => templates.map((brief) => [brief.name, brief])));
  // Templates change only with their package, and the index with them.
  const version = crypto.randomUUID();
  return sections.flatMap((section) =>
    section.templates.map((template): Entry => {
      const { name, title = name, tags = [], models = [], usage, openSource } = template;
      const brief = byName.get(name);
      const tasks = [brief?.task ?? [], tags].flat().filter((tag) => !BROAD_TAG.test(tag));
      return {
        ref: `template:${CORE_TEMPLATES}/${name}`,
        origin: "template",
        version,
        title,
        tasks: [...new Set(tasks.map((task) => task.toLowerCase()))],
        models,
        about: [section.title, template.description, brief?.description, brief?.io?.inputs, brief?.io?.outputs]
          .flat()
          .join(" "),
        ...galleryShape(section, template, brief),
        usage,
        bytes: modelBytesOf(template),
        hosted: openSource === false || tags.includes("API"),
      };
    }),
  );
}

/** The server tells only their names. */
export function exampleEntries(examples: Record<string, string[]>): Entry[] {
  const unknown = { tasks: [], models: [], about: "", takes: [], makes: [] };
  return Object.entries(examples).flatMap(([nodePack, names]) =>
    names.map((title): Entry => ({ ref: `template:${nodePack}/${title}`, origin: "example", title, ...unknown })),
  );
}

/** Their names are a task and a model, as in `Image Upscale (Z-Image)`. */
export function blueprintEntries(blueprints: Blueprint[]): Entry[] {
  return blueprints.map(({ name }) => {
    const [task = "", ...models] = name.split(/[()]/).map((part) => part.trim());
    const shape = shapeOfTask(task);
    const about = `blueprint subgraph add step ${shape.makes}`;
    return {
      ref: `blueprint:${name}`,
      origin: "blueprint",
      title: name,
      tasks: [task.toLowerCase()],
      models: models.filter(Boolean),
      about,
      ...shape,
      usage: PACK_USAGE,
    };
  });
}

export async function packEntries(): Promise<Entry[]> {
  return (await listPacks()).map(({ name, manifest }) => {
    const { title = name, kind = "", family = "", description = "" } = manifest;
    return {
      ref: `pack:${name}`,
      origin: "pack",
      version: "bundled",
      title,
      tasks: [kind.replaceAll("-", " ")],
      models: [family],
      about: description,
      ...shapeOfTask(kind),
      usage: PACK_USAGE,
      bytes: totalBytesOf(manifest),
    };
  });
}
