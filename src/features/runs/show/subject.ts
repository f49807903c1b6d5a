// Which files a call to look at something means.
import { basename } from "node:path";
import { Refusal } from "../../../base/errors.ts";
import { quote } from "../../../base/text.ts";
import { kindOfName } from "../../../media/kind.ts";
import { fileOnServer } from "../../../services/comfy/job.ts";
import type { Context } from "../../../services/context.ts";
import type { Output, Run } from "../../../services/store/run.ts";
import { COPY_ONLY } from "../folders.ts";
import { locateInput, runAndFile } from "../inputs.ts";
import { chooseOutputs, endedRun } from "../past.ts";

export interface Target {
  prompt_id?: string;
  filename?: string;
  /** Anything that a media input takes. */
  path?: string;
}

export interface Subject {
  run?: Run;
  /** Empty only for a run that made no file. */
  chosen: Output[];
}

/** An id, or else anything that a media input takes. */
export const targetNamed = (name: string): Target =>
  /^run:/i.test(name) || /[./\\]/.test(name) ? { path: name } : { prompt_id: name };

async function fileAt(path: string, context: Context): Promise<Output> {
  const found = await locateInput(path, context);
  if (typeof found === "string") return fileOnServer(found, "input");
  if (!found)
    throw new Refusal("not_found", `${quote(path, 200)} is neither in ${context.workspace.root} nor on the server.`);
  // Its real kind decides how it is shown, whatever it is called.
  const filename = kindOfName(path) === found.kind ? basename(path) : found.name;
  return { filename, subfolder: "", type: COPY_ONLY, node: "", path: await context.workspace.forUpload(path) };
}

export async function subjectOf(target: Target, context: Context): Promise<Subject> {
  const { path } = target;
  if (path && (target.prompt_id || target.filename)) {
    throw new Refusal("invalid_argument", "Give either path, or a prompt_id or filename.");
  }
  const [prompt_id, filename] = path ? runAndFile(path) : [target.prompt_id, target.filename];
  if (prompt_id) {
    const run = await endedRun(prompt_id, context);
    return { run, chosen: run.files.length > 0 || filename ? chooseOutputs(run.files, { filename }) : [] };
  }
  if (path) return { chosen: [await fileAt(path, context)] };
  if (filename) return { chosen: [fileOnServer(filename, "output")] };
  throw new Refusal("invalid_argument", "Say what to show: give a prompt_id, a filename or a path.");
}
