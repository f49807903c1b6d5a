// What the hidden editor is asked, and what it answers. web/export.js is the other end.
import type { JsonObject } from "../../base/json.ts";
import type { Document, GraphNode } from "../../workflow/document.ts";
import type { Prompt } from "../../workflow/prompt.ts";

/** A value in one widget. `node` is a prompt id, such as `12:7`. */
export interface Entry {
  node: string;
  input: string;
  value: unknown;
}

/** A node's values as the editor saves them. */
export interface SavedValues extends Pick<GraphNode, "widgets_values" | "widgets_values_named"> {
  node: string;
}

export interface Question {
  document: Document;
  /** Typed into the loaded workflow, in this order. */
  typed: Entry[];
  /** The folders under `/extensions` whose scripts could touch this workflow. */
  folders: string[];
  /** Also press Run before typing. */
  wantsUntyped: boolean;
}

export interface Export {
  /** A node that the editor does not know has no `class_type`. */
  prompt: Prompt;
  untyped?: Prompt;
  /** What scripts added to the workflow that is sent along, for their Python side to read. */
  attached: JsonObject;
  /** Widgets that a script changed in answer to the typing. */
  followed: Entry[];
  /** Of each node that was typed into. */
  resaved: SavedValues[];
  /** As `node.input`: what was to be typed, but has no widget. */
  absent: string[];
  /** As `node.input`: each value that a script reads or reacts to. */
  watched: string[];
  /** As `node.input`: all values of each node that sends something which none of its widgets holds. */
  computed: string[];
  /** Besides the workflow, what scripts consulted when Run was pressed. A `write` got an empty answer. */
  consulted: ("chance" | "clock" | "server" | "write")[];
}

export interface Unanswered {
  /** Completes "not checked, because …". */
  reason: string;
  /** The same question would fail the same way. */
  isLasting: boolean;
  /** A script hands the server something when Run is pressed, which a page that may not write cannot do. */
  needsWrite?: boolean;
}

/** As the page reports it. */
export interface Failure extends Unanswered {
  /** The folders of the scripts that were cut short. Unset if the editor itself was. */
  interrupted?: string[];
}
