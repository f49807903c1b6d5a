// A file that a search found in ComfyUI's output folder. Its id works wherever a run's does.
import { statSync } from "node:fs";
import { Refusal } from "../../base/errors.ts";
import { hashIfReadable } from "../../base/hash.ts";
import { redactValue } from "../../base/secrets.ts";
import { parseParameters } from "../../media/parameters.ts";
import type { Context } from "../../services/context.ts";
import { Ledger } from "../../services/store/ledger.ts";
import { type OutsideFile, OutsideFiles, pathOf } from "../../services/store/outside.ts";
import type { Output, Run } from "../../services/store/run.ts";
import type { WorkflowFile } from "../../workflow/document.ts";
import type { Prompt } from "../../workflow/prompt.ts";
import { parseWorkflow } from "../../workflow/read.ts";
import { secretsInPrompt } from "../../workflow/secrets.ts";

export function outputOf(file: OutsideFile): Output {
  const { filename, subfolder, bytes } = file;
  return { filename, subfolder, bytes, type: "output", node: "", path: pathOf(file) };
}

/** The file as a run that has ended. It is not entered in the ledger. */
export async function outsideRun(id: string, context: Context): Promise<Run | undefined> {
  const file = new OutsideFiles(context.state.database).get(id);
  if (!file) return undefined;
  const path = pathOf(file);
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.size !== file.bytes || Math.floor(found.mtimeMs) !== file.modifiedAt) {
    throw new Refusal(
      "not_found",
      `${path} has been ${found ? "changed" : "deleted"} since it was found. Search again.`,
    );
  }
  return {
    ...{ id, jobId: id, number: 0, server: context.comfy.server.key, state: "succeeded" },
    ...{ isOpen: false, isCancelling: false, createdAt: file.modifiedAt, endedAt: file.modifiedAt },
    request: {},
    outcome: {},
    files: [{ ...outputOf(file), sha256: await hashIfReadable(path) }],
  };
}

/** For a picture from A1111: what it asks for, under its own names for the models. */
async function promptOfParameters(text: string): Promise<WorkflowFile | undefined> {
  const parameters = parseParameters(text);
  if (!parameters) return undefined;
  const { sketchOf } = await import("../library/sources/remake/graph.ts");
  return { format: "api", prompt: sketchOf(parameters) };
}

/** With secrets masked. Undefined for a file with no prompt inside, or a damaged one. */
export async function promptInFile(path: string, { settings }: Context): Promise<Prompt | undefined> {
  const { embeddedWorkflow } = await import("../../media/metadata.ts");
  const file = await embeddedWorkflow(path)
    .then(({ prompt, parameters = "" }) => (prompt ? parseWorkflow(prompt) : promptOfParameters(parameters)))
    .catch(() => undefined);
  return file?.format === "api" ? redactValue(file.prompt, settings, secretsInPrompt(file.prompt)) : undefined;
}

/** What was sent to make it: as recorded, or else as its file tells. */
export async function promptOfRun({ id, files }: Run, context: Context): Promise<Prompt | undefined> {
  const path = files[0]?.path;
  return new Ledger(context).promptOf(id) ?? (path ? promptInFile(path, context) : undefined);
}
