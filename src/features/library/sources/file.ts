// A file on this machine: JSON, or an image, video or audio file with a workflow inside.

import { readFileSync, statSync } from "node:fs";
import { decodeText } from "../../../base/decode.ts";
import { Refusal } from "../../../base/errors.ts";
import { ifPresent } from "../../../base/files.ts";
import { LIMITS } from "../../../base/limits.ts";
import { formatBytes } from "../../../base/text.ts";
import { guideName, type Opened, openedResult, parseFrom } from "../../../services/opened.ts";

export async function openFile(path: string): Promise<Opened> {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found?.isFile())
    throw new Refusal(
      found ? "invalid_file" : "not_found",
      found ? `${path} is not a file.` : `There is no file ${path}.`,
    );
  if (/\.(json|txt)$/i.test(path)) {
    const guide = (): Promise<string | undefined> => ifPresent(Promise.try(readText, guideName(path)));
    const text = readText(path);
    return { ref: path, file: parseFrom(path, text), text, guide: /\.json$/i.test(path) ? guide : undefined };
  }
  const { embeddedWorkflow } = await import("../../../media/metadata.ts");
  const { workflow, prompt } = await embeddedWorkflow(path);
  const text = workflow ?? prompt;
  if (!text)
    throw new Refusal(
      "invalid_file",
      `${path} has no workflow inside. Chat apps and editors strip it; ask for the original file.`,
    );
  return openedResult(
    path,
    () => parseFrom(path, text),
    () => parseFrom(path, prompt ?? ""),
  );
}

/** Waking a worker thread would take longer than the reading. */
function readText(path: string): string {
  if (statSync(path).size > LIMITS.workflowBytes) {
    throw new Refusal("limit_exceeded", `${path} is larger than the limit of ${formatBytes(LIMITS.workflowBytes)}.`);
  }
  return decodeText(readFileSync(path), path);
}
