// One run as the page shows it: how it stands, its files, and what it was made with.
import { clip } from "../../base/text.ts";
import { kindOfName } from "../../media/kind.ts";
import type { ServerFile } from "../../services/comfy/job.ts";
import { fileOnServer } from "../../services/comfy/job.ts";
import type { Context } from "../../services/context.ts";
import { Ledger } from "../../services/store/ledger.ts";
import { hasEnded, type Run } from "../../services/store/run.ts";
import type { Prompt } from "../../workflow/prompt.ts";
import { statusOf } from "../history/entries.ts";
import { isStarred } from "../history/stars.ts";
import { summarise } from "../history/summary.ts";
import { requireRun } from "../runs/find.ts";
import { deadlineIn, follow, progressOf } from "../runs/follow.ts";
import { promptOfRun } from "../runs/outside.ts";
import { settle } from "../runs/wait.ts";
import { filesOf } from "./cards.ts";
import type { Progress, Result, Values } from "./facts.ts";

/** How long a look at work that is under way waits for its end, and so how often the page's progress moves. */
const WAIT_SECONDS = 0.5;
/** A run can save each frame of a film, or show a whole book. With these, what the page is told fits in a reply. */
const MOST = { files: 500, texts: 20, characters: 5000 };
const SHOWN_VALUES = ["width", "height", "steps", "cfg", "guidance", "denoise", "sampler_name", "scheduler"];

/** The distinct values of the inputs whose names fit. Links are left out. */
function valuesOf(prompt: Prompt, fits: (name: string) => boolean): string[] {
  const inputs = Object.values(prompt).flatMap((node) => Object.entries(node.inputs));
  return [...new Set(inputs.flatMap(([name, value]) => (fits(name) && typeof value !== "object" ? `${value}` : [])))];
}

/** The first picture that the workflow loads from the server, other than a mask. */
export function inputPictureOf(prompt: Prompt = {}): ServerFile | undefined {
  const names = Object.values(prompt).flatMap(({ class_type, inputs: { image } }) =>
    typeof image === "string" && !/mask/i.test(class_type) ? image.replaceAll("\\", "/") : [],
  );
  return names.map((name) => fileOnServer(name, "input")).find(({ filename }) => kindOfName(filename) === "image");
}

/** Undefined once the run is closed. */
export async function progressOfRun(run: Run, waits: boolean, context: Context): Promise<Progress | undefined> {
  // A job that was queued some other way is followed only once somebody asks for it.
  const look = run.isOpen || hasEnded(run) ? follow : settle;
  const standing = await look(run, deadlineIn(waits ? WAIT_SECONDS : 0), context);
  if (!standing || !("status" in standing)) return undefined;
  const { preview } = context.comfy.tracker;
  const key = `${run.id}/live/${preview?.number}`;
  return {
    ...progressOf(standing),
    preview: preview?.jobId === run.jobId ? { key, name: "preview", kind: "image" } : undefined,
  };
}

function errorOf({ outcome: { error, refusal } }: Run): Result["error"] {
  if (!error) return refusal && { message: refusal.message };
  const where = error.node && `${error.nodeType} (node ${error.node})`;
  return { where, message: [error.type, error.message].filter(Boolean).join(": ") };
}

export async function resultOf(
  given: string,
  waits: boolean,
  wordWarning: (run: Run) => string,
  context: Context,
): Promise<Result> {
  const found = await requireRun(given, context);
  const progress = await progressOfRun(found, waits, context);
  const run = new Ledger(context).get(found.id) ?? found;
  const { id, createdAt, groupId, outcome } = run;
  const prompt = await promptOfRun(run, context);
  const named = (fits: (name: string) => boolean): string[] => valuesOf(prompt ?? {}, fits);
  const values: Values = SHOWN_VALUES.map((name) => [name, named((each) => each === name).join(", ")]);
  const input = inputPictureOf(prompt);
  const files = filesOf(id, run.files);
  return {
    ...{ type: "result", id, createdAt, groupId, progress, ...summarise(prompt) },
    status: statusOf(run),
    seconds: outcome.seconds,
    server: context.servers.names.length > 1 ? context.settings.serverName : undefined,
    isStarred: isStarred(id, context),
    seeds: named((name) => /(^|[._])seed$/.test(name)),
    values: values.filter(([, value]) => value),
    canRun: prompt !== undefined,
    files: files.slice(0, MOST.files),
    fileCount: files.length,
    before: input && { key: `${id}/before`, name: input.filename, kind: "image" },
    texts: outcome.texts?.slice(0, MOST.texts).map(({ text }) => clip(text, MOST.characters)) ?? [],
    error: errorOf(run),
    warning: wordWarning(run),
  };
}
