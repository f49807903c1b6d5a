// The ways in which a browser script can make a node differ from its definition.
import type { JsonObject } from "../../base/json.ts";
import type { GraphNode } from "../document.ts";
import type { Widget } from "./widget.ts";

/** What a node that exists only in the editor does with the links that leave it. */
export type EditorRole = "reroute" | "set" | "get" | "primitive" | "inert";

export interface Quirk {
  role?: EditorRole;
  /** Its widgets, where the definition does not declare them. */
  widgets?: (node: GraphNode, values: unknown[]) => Widget[];
  /** Brings values that an older version saved up to date, by name. */
  upgrade?: (saved: unknown[] | JsonObject) => JsonObject | undefined;
  /** Corrects the widgets after they are read. */
  adjust?: (widgets: Widget[]) => void;
  /** Names of the widgets that its script adds after the declared ones. */
  extras?: string[];
  /** Widget values that its script takes from the node's properties on loading, whatever the widgets saved. */
  fromProperties?: (properties: JsonObject, saved: JsonObject) => JsonObject;
  /** The properties that make its script load these widget values. */
  toProperties?: (values: JsonObject, properties: JsonObject, changed?: string) => JsonObject;
  /** The other widgets that change when one is set. */
  follow?: (changed: string, value: unknown, before: JsonObject) => JsonObject;
  /** What its script sends for a saved value. */
  send?: (saved: unknown) => unknown;
  /** What its script does at Run that we cannot, if it does with these values. It completes "Node 5 …". */
  needsScript?: (inputs: JsonObject) => string | false;
  /** What it sends is kept in the person's own browser, which the hidden editor cannot see either. */
  keptInBrowser?: string;
  /** The inputs of all other nodes that the server overwrites with its values. */
  overrules?: string[];
  /** Its `filename_prefix` or `save_prefix` may hold `%date:…%` and `%Node.widget%`. */
  expandsPrefix?: boolean;
}
