// The API format: what `/prompt` takes.

export type PromptLink = [nodeId: string, output: number];

export interface PromptNode {
  class_type: string;
  inputs: Record<string, unknown>;
  _meta?: { title?: string };
}

export type Prompt = Record<string, PromptNode>;

/** A bare pair is a link; a literal list travels as `{"__value__": […]}`. */
export function isLink(value: unknown): value is PromptLink {
  return Array.isArray(value) && value.length === 2 && typeof value[0] === "string" && typeof value[1] === "number";
}

/** Something that would make a run fail, or do other than the workflow shows. */
export interface Problem {
  /** The prompt id of the node at fault, such as `12:7`. */
  node?: string;
  input?: string;
  /** Complete on its own: it names the node, the cause and the fix. */
  message: string;
}

/** Which pack a node came from. The editor keeps that in a node's properties, and exports it in `_meta`. */
export function packMarksOf(holder: Record<string, unknown> | undefined): Record<string, string> {
  const marks: Record<string, string> = {};
  for (const key of PACK_MARKS) if (typeof holder?.[key] === "string") marks[key] = holder[key];
  return marks;
}

const PACK_MARKS = ["cnr_id", "aux_id", "ver"];
