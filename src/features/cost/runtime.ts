// Whether nodes run on the user's own machine or may spend money.
import { isCredentialName } from "../../base/secrets.ts";
import type { Catalogue, NodeDef } from "../../workflow/catalogue.ts";
import type { PromptNode } from "../../workflow/prompt.ts";

export interface Runtime {
  /** Only `local` is free. `mixed` has paid nodes and loads a local model too. */
  runtime: "local" | "api" | "mixed" | "unknown";
  usesApiNodes: boolean;
  /** Classes that ComfyUI flags as paid. */
  apiNodes: string[];
  /** Classes that could be paid: not installed, or a third party's that take a credential. */
  unknownNodes: string[];
}

export function isThirdParty(def: NodeDef): boolean {
  return def.python_module?.startsWith("custom_nodes") ?? false;
}

/** A hidden input asks for the key by its type, under any name. */
function takesCredential({ input }: NodeDef): boolean {
  const inputs = Object.entries({ ...input.required, ...input.optional, ...input.hidden });
  const words = inputs.flatMap(([name, spec]) => [name, Array.isArray(spec) ? spec[0] : spec]);
  return words.some((word) => typeof word === "string" && isCredentialName(word));
}

function loadsLocalModel(def: NodeDef | undefined): boolean {
  return !def?.api_node && (def?.output ?? []).some((type) => /^(CLIP|VAE|(\w+_)?MODEL)$/.test(`${type}`));
}

export function runtimeOf(nodes: PromptNode[], catalogue: Catalogue): Runtime {
  const classes = [...new Set(nodes.map((node) => node.class_type))];
  const apiNodes = classes.filter((name) => catalogue.get(name)?.api_node);
  const unknownNodes = classes.filter((name) => {
    const def = catalogue.get(name);
    return !def || (!def.api_node && isThirdParty(def) && takesCredential(def));
  });
  const usesApiNodes = apiNodes.length > 0;
  const paid = classes.some((name) => loadsLocalModel(catalogue.get(name))) ? "mixed" : "api";
  const unpaid = unknownNodes.length > 0 ? "unknown" : "local";
  return { runtime: usesApiNodes ? paid : unpaid, usesApiNodes, apiNodes, unknownNodes };
}
