// What the page script reports. src/bridge/web makes these.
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
}

export interface Shown {
  /** The instances around the open subgraph, outermost first. */
  path: string[];
  subgraph?: string;
  selected: { id: string; title: string }[];
}

export interface Reading extends Snapshot, Shown {
  file: { path: string; saved: boolean };
  /** Types of node that exist in the editor alone, and are never sent to the server. */
  editorOnly: string[];
  error?: { node: string; message: string };
}

export interface Listing extends Shown {
  workflow: string;
  hidden: boolean;
  workflows: { path: string; active: boolean; saved: boolean; modified: boolean }[];
}
