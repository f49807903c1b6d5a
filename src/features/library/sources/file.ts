// A file on this machine: JSON, or an image, video or audio file with a workflow inside, or A1111's parameters.

import { readFileSync, statSync } from "node:fs";
import { decodeText } from "../../../base/decode.ts";
import { Refusal } from "../../../base/errors.ts";
import { ifPresent } from "../../../base/files.ts";
import { LIMITS } from "../../../base/limits.ts";
import { formatBytes, quote } from "../../../base/text.ts";
import { type Parameters, parseParameters } from "../../../media/parameters.ts";
import type { Context } from "../../../services/context.ts";
import { guideName, type Opened, openedResult, parseFrom } from "../../../services/opened.ts";

/** Without a `context` there is no server, which parameters need: it tells what their model is. */
export async function openFile(path: string, context?: Context): Promise<Opened> {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found?.isFile())
    throw new Refusal(
      found ? "invalid_file" : "not_found",
      found ? `${path} is not a file.` : `There is no file ${path}.`,
    );
  if (/\.(json|txt)$/i.test(path)) {
    const guide = (): Promise<string | undefined> => ifPresent(Promise.try(readText, guideName(path)));
    const text = readText(path);
    const pasted = /\.txt$/i.test(path) && parseParameters(text);
    if (pasted) return remake(path, pasted, context);
    return { ref: path, file: parseFrom(path, text), text, guide: /\.json$/i.test(path) ? guide : undefined };
  }
  const { embeddedWorkflow } = await import("../../../media/metadata.ts");
  const { workflow, prompt, parameters = "" } = await embeddedWorkflow(path);
  const text = workflow ?? prompt;
  const settings = !text && parseParameters(parameters);
  if (settings) return remake(path, settings, context);
  if (!text && parameters.startsWith("{"))
    throw new Refusal(
      "unsupported",
      `${path} has settings inside, but neither as a ComfyUI workflow nor as A1111 writes them: ${quote(parameters, 600)}`,
    );
  if (!text)
    throw new Refusal(
      "invalid_file",
      `${path} has no workflow inside. Chat apps and editors strip it; ask for the original file.`,
    );
  const opened = openedResult(
    path,
    () => parseFrom(path, text),
    () => parseFrom(path, prompt ?? ""),
  );
  if (!context || opened.file.format !== "api" || !text.includes('"urn:air:')) return opened;
  const { withFileNames } = await import("./remake/files.ts");
  return { ref: path, keepsSeeds: true, file: await withFileNames(opened.file.prompt, context) };
}

async function remake(path: string, parameters: Parameters, context?: Context): Promise<Opened> {
  if (!context)
    throw new Refusal(
      "unsupported",
      `${path} holds A1111's parameters, not a workflow. comfyui_get_workflow makes one of them.`,
    );
  return (await import("./remake/index.ts")).openRemake(path, parameters, context);
}

/** Waking a worker thread would take longer than the reading. */
function readText(path: string): string {
  if (statSync(path).size > LIMITS.workflowBytes) {
    throw new Refusal("limit_exceeded", `${path} is larger than the limit of ${formatBytes(LIMITS.workflowBytes)}.`);
  }
  return decodeText(readFileSync(path), path);
}
