// What a workflow takes and makes, told from its classes' names so that uninstalled ones count too.
import type { Medium, Shape } from "./entry.ts";

const LOADERS: [Medium, RegExp][] = [
  ["video", /load.?video|video.?load/i],
  ["audio", /load.?audio(?!.*(vae|enc))|record.?audio/i],
  ["3d", /load.?3d/i],
  ["image", /load.?image|image.?load/i],
];

const SAVERS: [Medium, RegExp][] = [
  ["video", /save.?(video|webm|animated)|video.?combine/i],
  ["audio", /(save|preview).?audio/i],
  ["3d", /save.?(glb|3d|gaussian|splat)|preview.?3d/i],
  ["image", /(save|preview).?(image|svg)|image.?save/i],
];

export function shapeOf(classes: string[]): Shape {
  const media = (table: [Medium, RegExp][]): Medium[] =>
    table.filter(([, pattern]) => classes.some((name) => pattern.test(name))).map(([medium]) => medium);
  // Pictures beside a video, a sound or a mesh are previews on the way to it.
  return { takes: media(LOADERS), makes: [media(SAVERS)[0] ?? "text"] };
}

/** Tasks that share a shape, and the classes that tell them apart. The first row that fits decides. */
const NARROWER: [shape: string, classes: RegExp, task: string][] = [
  ["image to image", /inpaint|outpaint|SetLatentNoiseMask/i, "inpainting"],
  ["image to image", /ImageEdit|ReferenceLatent|Kontext|InstructPix/, "image edit"],
  ["image to image", /ControlNet/i, "controlnet"],
  ["image to image", /IPAdapter|StyleModelApply/, "style reference"],
  ["image to image", /Upscale/, "image upscale"],
  ["image to image", /rembg|RemoveBackground|BiRefNet/i, "remove background"],
  ["image to video", /FirstLastFrame/, "flf2v"],
];

export function taskOf({ takes, makes }: Shape, classes: string[]): string {
  const shape = `${takes[0] ?? "text"} to ${makes[0]}`;
  return NARROWER.find(([of, pattern]) => of === shape && classes.some((name) => pattern.test(name)))?.[2] ?? shape;
}

const MEDIA = new Map<string, Medium>([
  ["image", "image"],
  ["video", "video"],
  ["audio", "audio"],
  ["music", "audio"],
  ["speech", "audio"],
  ["3d", "3d"],
  ["model", "3d"],
]);

/** The media among words such as `image×2: two frames` or `music`. */
export function mediaNamed(names: (string | undefined)[]): Medium[] {
  return [...new Set(names.flatMap((name) => MEDIA.get(/^\w+/.exec(`${name}`.toLowerCase())?.[0] ?? "") ?? []))];
}

/** The shape that a task's name implies: `image to video`, `video edit`, `remove background`. */
export function shapeOfTask(task: string): Shape {
  const [from = "", to] = task.toLowerCase().replaceAll("-", " ").split(" to ");
  if (to) return { takes: mediaNamed([from]), makes: mediaNamed([to]) };
  const [medium = "image"] = mediaNamed(from.split(" ").map((word) => word.replace(/s$/, "")));
  return { takes: [medium], makes: [medium] };
}
