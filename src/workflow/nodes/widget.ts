import type { JsonObject } from "../../base/json.ts";
import { CONTROL_MODES, type ControlMode } from "../document.ts";
import type { Declared } from "./declared.ts";

export interface Widget {
  name: string;
  value: unknown;
  /** Its place in the `widgets_values` array, if it was read from there. */
  index?: number;
  /** Absent on a widget that the editor or a node pack's script adds. */
  declared?: Declared;
  control?: ControlMode;
  label?: string;
  /** On a subgraph instance: the inner node and widget that it stands for. */
  inner?: [nodeId: string, widget: string];
  /** A control mode or a button: saved with the node, never sent to the server. */
  editorOnly?: boolean;
}

export const CONTROL_NAME = "control_after_generate";

export function isControlMode(value: unknown): value is ControlMode {
  return CONTROL_MODES.includes(value as ControlMode);
}

/** Files from early 2023 hold a boolean in place of the mode. */
export function controlOf(saved: unknown): ControlMode {
  if (isControlMode(saved)) return saved;
  return saved === true ? "randomize" : "fixed";
}

export function byName(widgets: Widget[]): JsonObject {
  return Object.fromEntries(widgets.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]])));
}
