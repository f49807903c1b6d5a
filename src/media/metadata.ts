import { open } from "node:fs/promises";
import { Refusal } from "../base/errors.ts";
import { isObject, parseJson, stringifyJson } from "../base/json.ts";
import { fileSource, type Source } from "./source.ts";
import {
  audioTags,
  exifTags,
  exrTags,
  glbTags,
  matroskaTags,
  mp4Tags,
  pngTags,
  safetensorsTags,
  type Tag,
  tagsOfObject,
} from "./tags.ts";

/** Two JSON texts: the editor's graph, and the API prompt that ran. */
export interface Embedded {
  workflow?: string;
  prompt?: string;
  /** What A1111 and its like write in their place. It may be any comment. */
  parameters?: string;
}

type Reader = (source: Source, path: string) => Iterable<Tag> | Promise<Tag[]>;

/** By how the file starts, since downloaded files are often misnamed. */
const READERS: [signature: RegExp, read: Reader][] = [
  [/^\x89PNG/, pngTags],
  [/^RIFF.{4}WEBP|^\xff\xd8\xff/s, exifTags],
  [/^.{4}(ftyp|moov|mdat|wide)/s, mp4Tags],
  [/^.E\xdf\xa3/s, matroskaTags],
  [/^(fLaC|OggS|ID3)/, (_source, path) => audioTags(path)],
  [/^v\/1/, exrTags],
  [/^glTF/, glbTags],
  [/^.{4}\0{4}\{/s, safetensorsTags],
];

/** Civitai's generator leaves an API prompt where A1111 leaves its text, with notes of its own among the nodes. */
function promptIn(comment = ""): string | undefined {
  if (!/^\{.*"class_type"/s.test(comment)) return undefined;
  const nodes = Object.entries(parseJson(comment) as object).filter(([, node]) => isObject(node) && node.class_type);
  return nodes.length ? stringifyJson(Object.fromEntries(nodes)) : undefined;
}

function collect(tags: Iterable<Tag>, found: Embedded): void {
  for (const [tagName, text] of tags) {
    const name = tagName.toLowerCase();
    if (name === "workflow" || name === "prompt" || name === "parameters") found[name] ??= text();
    // VideoHelperSuite has kept both in the comment, as one object.
    else if (name === "comment" && text().startsWith('{"')) collect(tagsOfObject(parseJson(text())), found);
  }
}

/** Empty for a file that holds neither. Reads only the metadata, however large the file. */
export async function embeddedWorkflow(path: string): Promise<Embedded> {
  await using file = await open(path);
  const source = fileSource(file, (await file.stat()).size);
  const head = source.read(0, 16).toString("latin1");
  const read = READERS.find(([signature]) => signature.test(head))?.[1];
  const found: Embedded = {};
  try {
    collect((await read?.(source, path)) ?? [], found);
    const prompt = found.prompt ?? promptIn(found.parameters);
    if (prompt) found.prompt = prompt;
  } catch (error) {
    const reason = error instanceof Refusal ? error.message : "Its metadata is damaged.";
    if (!found.workflow && !found.parameters)
      throw new Refusal("invalid_file", `Cannot read a workflow from ${path}. ${reason}`);
  }
  return found;
}
