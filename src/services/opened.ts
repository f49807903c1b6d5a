import { messageOf, Refusal, unlessRefused } from "../base/errors.ts";
import type { Document, WorkflowFile } from "../workflow/document.ts";
import type { Problem } from "../workflow/problem.ts";
import type { Prompt } from "../workflow/prompt.ts";
import { parseWorkflow } from "../workflow/read.ts";
import type { Accepted, Submission } from "./comfy/submit.ts";

/** A workflow that is open in an editor, which takes edits itself and keeps their history. */
export interface Live {
  /** One undo step. Gives what was read back, and a line for each thing that the editor did not keep as sent. */
  replace(edited: Document): Promise<{ document: Document; differences: string[] }>;
  /** The editor's own undo. Refuses when there is nothing to take back. */
  undo(): Promise<Document>;
}

/** A workflow as it is right now at the place that a reference names. */
export interface Opened {
  /** The reference in full. */
  ref: string;
  file: WorkflowFile;
  /** The JSON as it was read, where `ref` is a file that edits can be written back to. */
  text?: string;
  live?: Live;
  /** Lines about where it is open, such as its tab and the selection. */
  notes?: string[];
  /** What to check and run in place of `file`: it passes over nodes that only the editor knows. */
  runnable?: WorkflowFile;
  /** Queues through the page, which fills in the `fromPage` inputs that only a browser can make. */
  queue?(submission: Submission & { fromPage: Problem[] }): Promise<Accepted>;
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
    throw error instanceof Refusal ? new Refusal("uncoded", `${ref}: ${messageOf(error)}`) : error;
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
