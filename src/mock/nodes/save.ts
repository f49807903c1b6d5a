// Output nodes: which kind of file each writes, and under what name.
import { posix } from "node:path";
import type { JsonObject } from "../../base/json.ts";
import { inside } from "../folder.ts";
import { encodeFlac } from "../media/flac.ts";
import { encodeMp4 } from "../media/mp4.ts";
import { encodePng } from "../media/png.ts";
import { dumps, PythonError, str } from "../python.ts";
import type { NodeCall, NodeResult } from "./definition.ts";
import { framesOf, Sketch } from "./sketch.ts";

type Tags = Record<string, string>;

interface Format {
  /** Tried against `<class> <types of its required inputs>`. The first row that matches wins. */
  when: RegExp;
  /** The key in the job's outputs. */
  key: string;
  /** What follows the counter in the file's name. */
  ending: string;
  more?: (call: NodeCall) => NodeResult["ui"];
  encode(sketch: Sketch, tags: Tags, call: NodeCall): (string | Uint8Array)[];
}

const animated = (): NodeResult["ui"] => ({ animated: [true] });
const video: Format["encode"] = (sketch, tags) => [encodeMp4(sketch.frames(), sketch.measures.fps ?? 8, tags)];

const FORMATS: Format[] = [
  { when: /^VHS_VideoCombine /, key: "gifs", ending: ".mp4", encode: video },
  { when: /^SaveWEBM | VIDEO\b/, key: "images", ending: "_.mp4", more: animated, encode: video },
  {
    when: /^SaveAnimated/,
    key: "images",
    ending: "_.png",
    more: animated,
    encode: (sketch, tags) => [encodePng(sketch.frames(), tags, sketch.measures.fps)],
  },
  {
    when: / IMAGE\b/,
    key: "images",
    ending: "_.png",
    encode: (sketch, tags, { inputs }) => framesOf(inputs.images ?? sketch).map((frame) => encodePng([frame], tags)),
  },
  {
    when: / AUDIO\b/,
    key: "audio",
    ending: ".flac",
    encode: ({ measures }, tags) => [encodeFlac(measures.duration ?? 1, measures.sample_rate ?? 44100, tags)],
  },
  {
    when: /^SaveText /,
    key: "files",
    ending: ".txt",
    more: ({ inputs }) => ({ text: [inputs.text] }),
    encode: (_sketch, _tags, { inputs }) => [str(inputs.text)],
  },
  {
    when: /^SaveSVGNode /,
    key: "images",
    ending: "_.svg",
    encode: () => ['<svg xmlns="http://www.w3.org/2000/svg"/>'],
  },
  { when: /^SaveLatent /, key: "latents", ending: "_.latent", encode: (_sketch, tags) => [safetensors(tags)] },
];

/** A file with metadata and no tensors. */
function safetensors(tags: Tags): Uint8Array {
  const header = dumps({ __metadata__: tags });
  const length = Buffer.alloc(8);
  length.writeUInt32LE(header.length);
  return Buffer.concat([length, Buffer.from(header)]);
}

/** The counter follows the folder's contents, so a deleted file's name comes round again. */
export function store({ server, inputs }: NodeCall, ending: string, content: string | Uint8Array): JsonObject {
  const type = "filename_prefix" in inputs ? "output" : "temp";
  const stem = inside(str(inputs.filename_prefix ?? "ComfyUI_temp_mock"));
  if (stem === undefined) throw new PythonError("Exception", "Saving image outside the output folder is not allowed.");
  const folder = server.files[type];
  const taken = folder.list().filter((path) => path.startsWith(`${stem}_`));
  const last = taken.reduce((most, path) => Math.max(most, Number.parseInt(path.slice(stem.length + 1), 10) || 0), 0);
  const path = `${stem}_${String(last + 1).padStart(5, "0")}${ending}`;
  folder.write(path, content);
  const { dir, base } = posix.parse(path);
  return { filename: base, subfolder: server.native(dir), type };
}

export function save(call: NodeCall): Partial<NodeResult> {
  const { definition, node, job, signature, inputs } = call;
  const types = Object.values(definition.input.required ?? {}).map(([type]) => (Array.isArray(type) ? "COMBO" : type));
  const format =
    definition.output_node && FORMATS.find(({ when }) => when.test(`${node.class_type} ${types.join(" ")}`));
  if (!format) return {};
  const embedded = Object.entries({ prompt: job.graph, ...(job.extra.extra_pnginfo as JsonObject) });
  const tags = Object.fromEntries(embedded.map(([key, value]) => [key, dumps(value)]));
  // Drawn upstream first, so that two outputs of one image show the same picture.
  if (inputs.images instanceof Sketch) inputs.images.frames();
  const files = format
    .encode(new Sketch(signature, inputs), tags, call)
    .map((file) => store(call, format.ending, file));
  return { ui: { [format.key]: files, ...format.more?.(call) } };
}
