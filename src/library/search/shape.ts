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

export function taskOf({ takes, makes }: Shape): string {
  return `${takes[0] ?? "text"} to ${makes[0]}`;
}
