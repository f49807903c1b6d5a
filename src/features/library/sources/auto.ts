// `auto:<task>`: the best free workflow that the server can run now.

import { Refusal } from "../../../base/errors.ts";
import { nearest, quote } from "../../../base/text.ts";
import type { Context } from "../../../services/context.ts";
import type { Opened } from "../../../services/opened.ts";
import { openWorkflow } from "../open.ts";
import type { Entry, Origin } from "../search/entry.ts";
import { libraryOf } from "../search/library.ts";
import { describeLack, isReady, type Readiness } from "../search/readiness.ts";
import { shapeOfTask } from "../search/shape.ts";
import { openBasic } from "./basic.ts";
import { PAINTING_TASKS } from "./painting.ts";

const SAME_TASK = new Map(
  Object.entries({
    "text to image": "t2i,txt2img,image",
    "image to image": "i2i,img2img",
    "text to video": "t2v,txt2vid,video",
    "image to video": "i2v,img2vid",
    "image edit": "edit,edit image",
    "image upscale": "upscale,upscale image",
    inpainting: "inpaint,image inpainting",
    outpainting: "outpaint",
    "remove background": "background removal",
    "text to music": "music",
    "image to 3d": "image to model",
  }).flatMap(([task, others]) => others.split(",").map((other) => [other, task])),
);
/** Tasks that a workflow cannot do without being told what to make. */
const PROMPTED = /^text to |^image to (image|video)$| edit$|painting$/;
/** Gallery tags of workflows that do the task in one particular way. */
const SPECIALISED = /lora|anime|controlnet|reference|vector|layer|relight|portrait|brand/;
/** Files on this machine are left out: any of them may be a stranger's. So are node packs' examples. */
const PREFERENCE: Origin[][] = [["template", "pack"], ["server"], ["basic"]];
const BATCH = 16;
const MOST_TRIED = 100;
/** A saved workflow with more nodes does much besides the task, so it is the last choice. */
const MOST_PLAIN_NODES = 30;

function taskNamed(name: string): string {
  const words = name.toLowerCase().replace(/[-_\s]+/g, " ");
  return SAME_TASK.get(words.trim()) ?? words.trim();
}

function byMerit(task: string): (a: Entry, b: Entry) => number {
  const narrow = ({ tasks }: Entry): number => Number(tasks.some((each) => each !== task && SPECIALISED.test(each)));
  const popularity = ({ usage, modified }: Entry): number => usage ?? modified ?? 0;
  return (a, b) => narrow(a) - narrow(b) || popularity(b) - popularity(a);
}

/** It takes the caller's prompt, and reads no file besides the one that the task starts from. */
function suits(task: string, { keys, media }: Readiness): boolean {
  const fitsFiles = media.length === 0 ? task.startsWith("text ") : !task.startsWith("text ") && media.length === 1;
  const [from] = shapeOfTask(task).takes;
  const fitsKind = !task.includes(" to ") || media.every((kind) => kind === from);
  return fitsFiles && fitsKind && (!PROMPTED.test(task) || keys.includes("positive_prompt"));
}

const slugOf = (task: string): string => taskNamed(task).replaceAll(" ", "-");

function unknownTask(name: string, entries: Entry[]): Refusal {
  const byTask = Map.groupBy(
    entries.flatMap(({ tasks }) => tasks.slice(0, 1)),
    slugOf,
  );
  const commonest = [...byTask].sort(([, a], [, b]) => b.length - a.length).map(([task]) => task);
  const offered = new Set([...nearest(name, commonest), ...commonest.slice(0, 8)]);
  return new Refusal(
    "not_found",
    `No free workflow does ${quote(name)}. auto: takes a task such as ${[...offered].join(", ")}.`,
  );
}

/** Offers the smallest downloads among the best workflows. */
function nothingRuns(task: string, lacking: [Entry, Readiness][]): Refusal {
  const offers = lacking
    .slice(0, BATCH)
    .sort(([a], [b]) => (a.bytes ?? Number.MAX_VALUE) - (b.bytes ?? Number.MAX_VALUE))
    .slice(0, 3)
    .map(([{ ref, bytes }, readiness]) => `- ${ref} ${describeLack(readiness, bytes)}`);
  const next = offers.length
    ? `comfyui_apply_manifest fetches what one of these lacks:\n${offers.join("\n")}`
    : "comfyui_discover_workflows lists the others.";
  return new Refusal("unavailable", `No free workflow for ${task} runs on this server now. ${next}`);
}

export async function open(given: string, context: Context): Promise<Opened> {
  const [, name = "", checkpoint] = /^([^/]*)(?:\/(.*))?$/s.exec(given) ?? [];
  const task = taskNamed(name);
  if (checkpoint !== undefined) return openBasic(slugOf(task), checkpoint, context);

  const since = performance.now();
  const library = libraryOf(context);
  const listings = [library.templates(context), library.packs(), library.saved(context), library.basic(context)];
  const free = (await Promise.all(listings)).flatMap(({ entries }) => entries).filter(({ hosted }) => !hosted);
  const candidates = free.filter(({ tasks }) => tasks.some((each) => taskNamed(each) === task)).sort(byMerit(task));
  if (candidates.length === 0) throw unknownTask(name, free);

  // Leaving `text` out stops an edit of `auto:` from writing to a file that the caller never named.
  const choose = async ({ ref }: Entry): Promise<Opened> => ({
    ...(await openWorkflow(ref, context)),
    text: undefined,
  });
  const lacking: [Entry, Readiness][] = [];
  let elaborate: Entry | undefined;
  // Only our own painting graphs are known to leave the rest of the picture as it is.
  for (const origins of PAINTING_TASKS.includes(task) ? PREFERENCE.toReversed() : PREFERENCE) {
    const waiting = candidates.filter(({ origin }) => origins.includes(origin)).slice(0, MOST_TRIED);
    while (waiting.length) {
      const batch = waiting.splice(0, BATCH);
      const checked = await library.readiness.of(batch, context, since);
      for (const entry of batch) {
        const readiness = checked.get(entry) as Readiness;
        if (!suits(task, readiness)) continue;
        const isPlain = entry.origin !== "server" || (readiness.nodeCount ?? 0) <= MOST_PLAIN_NODES;
        if (isReady(readiness) && isPlain) return choose(entry);
        if (isReady(readiness)) elaborate ??= entry;
        if (readiness.missingModels.length && !readiness.missingTypes.length) lacking.push([entry, readiness]);
      }
    }
  }
  if (elaborate) return choose(elaborate);
  throw nothingRuns(slugOf(task), lacking);
}
