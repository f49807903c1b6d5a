import { messageOf, Refusal } from "../errors.ts";
import type { WorkflowFile } from "../workflow/document.ts";
import { parseWorkflow } from "../workflow/read.ts";

/** A workflow as it is right now at the place that a reference names. */
export interface Opened {
  /** The reference in full. */
  ref: string;
  file: WorkflowFile;
  /** It records one particular result, so its seeds are not drawn again. */
  keepsSeeds?: boolean;
  /** The same-named `.md` beside it, if there is one. */
  guide?(): Promise<string | undefined>;
}

/** Like `parseWorkflow`, with the reference in any refusal. */
export function parseFrom(ref: string, text: string): WorkflowFile {
  try {
    return parseWorkflow(text);
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(`${ref}: ${messageOf(error)}`) : error;
  }
}

export function guideName(workflowName: string): string {
  return workflowName.replace(/(\.app)?\.json$/i, ".md");
}
