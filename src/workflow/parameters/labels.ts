// The names that a workflow's author gave to its inputs.
import { carriedInput } from "./relays.ts";
import type { Port, Wiring } from "./wiring.ts";

/** `Boolean (Enable LoRA?)` and `enable_lora` are the same name: a primitive's title often starts with its type. */
export function normalise(name: string): string {
  const inner = /^(?:int|float|boolean|string|text)\b[^(]*\((.+)\)$/i.exec(name.trim())?.[1] ?? name;
  return inner
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean)
    .join("_");
}

/** A renamed or promoted widget's label, and the title of a node that only holds this value. */
export function labelsOf(wiring: Wiring, port: Port): string[] {
  const node = wiring.node(port.node);
  const title = node._meta?.title;
  const retitled = title !== wiring.def(port.node)?.display_name && title !== node.class_type;
  const labels = [wiring.source(port)?.label, retitled && carriedInput(node, 0) === port.input ? title : undefined];
  return labels.filter((label) => typeof label === "string");
}

export function isPromoted(wiring: Wiring, port: Port): boolean {
  const source = wiring.source(port);
  return source !== undefined && port.node.startsWith(`${source.path.join(":")}:`);
}
