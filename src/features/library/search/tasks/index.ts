// What each task does, in plain words. The gallery says "FLF2V" and "outpainting"; people say what they want to happen.
import type { Entry } from "../entry.ts";
import { GENERAL } from "./general.ts";
import { MESHES } from "./meshes.ts";
import { PICTURES } from "./pictures.ts";
import { REPAIRS } from "./repairs.ts";
import { SOUND } from "./sound.ts";
import type { Task } from "./task.ts";
import { VIDEO } from "./video.ts";

export const TASKS: Task[] = [GENERAL, PICTURES, REPAIRS, VIDEO, SOUND, MESHES].flat();

export function tasksOf({ title, tasks }: Entry): Task[] {
  const label = [title, ...tasks].join("; ").toLowerCase();
  return TASKS.filter(({ names }) => names.test(label));
}
