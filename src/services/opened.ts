import { messageOf, Refusal, unlessRefused } from "../base/errors.ts";
import type { Document, WorkflowFile } from "../workflow/document.ts";
import type { Note, Problem } from "../workflow/problem.ts";
import type { Prompt } from "../workflow/prompt.ts";
import { parseWorkflow } from "../workflow/read.ts";
import type { Accepted, Submission } from "./comfy/verdict.ts";

/** One thing that the editor holds otherwise than it was sent. `subgraph` is the name of the one that it is in. */
export type NotKept = { node: string; subgraph?: string } & (
  | { what: "node" }
  | { what: "id"; held: string }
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
  /** Takes back our last edit, and nothing of the user's. */
  undo(): Promise<void>;
}

/** The value that the editor sent for an input that it steps or draws itself. */
export interface Drawn {
  node: string;
  input: string;
  value: unknown;
}

export type Queued = Accepted & { drawn?: Drawn[] };

export type CallOutcome = "read" | "changed" | "failed";

/** What a reply says of the canvas, whichever tool gives it. */
export interface CanvasNews {
  name: string;
  /** The workflow that the model last heard of, if that was another. */
  before?: string;
  /** What has changed since the model last looked, and how many more such changes there are. */
  changes: string[];
  unlisted: number;
}

/** By browser tab, each canvas that a call has read. Told how the call ended, it notes what the model now knows. */
export type Canvases = Map<string, (outcome: CallOutcome) => Promise<CanvasNews | undefined>>;

/** A workflow as it is right now at the place that a reference names. */
export interface Opened {
  /** The reference in full. */
  ref: string;
  file: WorkflowFile;
  /** The JSON as it was read, where `ref` is a file that edits can be written back to. */
  text?: string;
  live?: Live;
  editor?: EditorState;
  /** What to check and run in place of `file`: it passes over nodes that only the editor knows, or gives a blueprint its ends. */
  runnable?: WorkflowFile;
  /** Queues through the page, which fills in the `fromPage` inputs that only a browser can make. */
  queue?(submission: Submission & { fromPage: Problem[] }): Promise<Queued>;
  /** We draw no seeds for it: it records one particular result, or its editor draws them. */
  keepsSeeds?: boolean;
  /** The prompt that made that result, where `file` is the editor workflow beside it. It wins if they disagree. */
  ran?: Prompt;
  /** What a caller should know of how it was read. */
  notes?: Note[];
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
