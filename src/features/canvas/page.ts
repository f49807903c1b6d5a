// What the page script reports. src/bridge/web makes these.
import type { EditorState, EditorView } from "../../services/opened.ts";
import type { Document } from "../../workflow/document.ts";

export interface Snapshot {
  graph: Document;
  /** Changes whenever the graph does. */
  stamp: string;
  /** Which of the editor's open workflows this is. */
  workflow: string;
  name: string;
}

/** The reply to a change. A `stale` one did nothing; a repeated one has no graph. */
export interface Applied extends Omit<Snapshot, "graph"> {
  graph?: Document;
  stale?: boolean;
  /** The graph just before the change, where that is not the one which was read. */
  before?: Document;
}

export interface Reading extends Snapshot, EditorView {
  error?: EditorState["error"] | null;
  file: { path: string; saved: boolean };
  /** Types of node that exist in the editor alone, and are never sent to the server. */
  editorOnly: string[];
}

export interface Listing extends Applied, EditorView {
  hidden: boolean;
  workflows: OpenWorkflow[];
}

export interface OpenWorkflow {
  path: string;
  active: boolean;
  saved: boolean;
  modified: boolean;
}

/** A workflow's name as the editor's tab shows it. */
export function nameOf(path: string): string {
  return path.replace(/^workflows\/|\.json$/g, "");
}
