import type { ControlMode, WidgetAddress } from "../document.ts";
import type { Random } from "../draws.ts";
import type { Problem } from "../problem.ts";
import type { Prompt } from "../prompt.ts";

/** The widget that decides a prompt input. */
export interface Source extends WidgetAddress {
  control?: ControlMode;
  /** The author's name for it: a renamed widget, a subgraph's input or a primitive node's title. */
  label?: string;
  /** Its text loses its comments, and each `{a|b}` becomes one choice, on the way to the prompt. */
  expands?: boolean;
}

export interface Compiled {
  prompt: Prompt;
  /** By prompt node id, then input name. Inputs that are links have none. */
  sources: Map<string, Map<string, Source>>;
  problems: Problem[];
  /** Classes that active nodes use and the catalogue lacks. Those nodes keep their class and links. */
  missingTypes: string[];
}

export interface CompileOptions {
  /** The time that `%date:…%` stands for. */
  now?: Date;
  /** Decides `{a|b}` choices and new seeds. */
  random?: Random;
}
