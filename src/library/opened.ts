import { messageOf, Refusal, unlessRefused } from "../errors.ts";
import type { WorkflowFile } from "../workflow/document.ts";
import type { Prompt } from "../workflow/prompt.ts";
import { parseWorkflow } from "../workflow/read.ts";

/** A workflow as it is right now at the place that a reference names. */
export interface Opened {
  /** The reference in full. */
  ref: string;
  file: WorkflowFile;
  /** It records one particular result, so its seeds are not drawn again. */
  keepsSeeds?: boolean;
  /** The prompt that made that result, where `file` is the editor workflow beside it. It wins if they disagree. */
  ran?: Prompt;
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

/** A past result, from the two things stored with it. Either may be missing or unreadable, but not both. */
export function openedResult(ref: string, workflow: () => WorkflowFile, prompt: () => WorkflowFile): Opened {
  const [editor, ran] = [unlessRefused(workflow), unlessRefused(prompt)];
  return {
    ref,
    file: editor ?? ran ?? workflow(),
    keepsSeeds: true,
    ran: editor && ran?.format === "api" ? ran.prompt : undefined,
  };
}

export function guideName(workflowName: string): string {
  return workflowName.replace(/(\.app)?\.json$/i, ".md");
}
