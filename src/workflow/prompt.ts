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

/** Copies which node pack a node came from. The editor keeps that in a node's properties, and exports it in `_meta`. */
export function withNodePackId<T extends Record<string, unknown>>(
  target: T,
  source: Record<string, unknown> | undefined,
): T {
  const marked: Record<string, unknown> = target;
  if (source?.cnr_id) marked.cnr_id = source.cnr_id;
  if (source?.aux_id) marked.aux_id = source.aux_id;
  if (source?.ver) marked.ver = source.ver;
  return target;
}
