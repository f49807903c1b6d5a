import { messageOf, Refusal, unlessRefused } from "../base/errors.ts";
import type { Document, WorkflowFile } from "../workflow/document.ts";
import type { Problem } from "../workflow/problem.ts";
import type { Prompt } from "../workflow/prompt.ts";
import { parseWorkflow } from "../workflow/read.ts";
import type { Accepted, Submission } from "./comfy/submit.ts";

/** One thing that the editor holds otherwise than it was sent. `subgraph` is the name of the one that it is in. */
export type NotKept = { node: string; subgraph?: string } & (
  | { what: "node" }
  | { what: "mode"; sent: number; held: number }
  | { what: "value"; input: string; sent: unknown; held: unknown }
  | { what: "link"; input: string; from: string }
);

/** What the person sees in the editor. */
export interface EditorView {
  /** The ids of the instances around the open subgraph, outermost first. */
  path: string[];
  subgraph?: string;
  selected: { id: string; title: string }[];
}

export interface EditorState extends EditorView {
  /** The workflow's name on its tab. */
  name: string;
  /** Where its last run failed. */
  error?: { node: string; message: string };
}

/** A workflow that is open in an editor, which takes edits itself and keeps their history. */
export interface Live {
  /** One undo step. Gives the graph as it was read back afterwards. */
  replace(edited: Document): Promise<{ document: Document; notKept: NotKept[] }>;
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
  editor?: EditorState;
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
    throw error instanceof Refusal ? new Refusal(error.code, `${ref}: ${messageOf(error)}`) : error;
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
