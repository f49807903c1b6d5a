// Whether nodes run on the user's own machine or may spend money.

import type { Catalogue, NodeDef } from "../../workflow/catalogue.ts";
import type { PromptNode } from "../../workflow/prompt.ts";
import { mayBeHosted } from "./hosted.ts";

export interface Runtime {
  /** Only `local` is free. `mixed` has paid nodes and loads a local model too. */
  runtime: "local" | "api" | "mixed" | "unknown";
  usesApiNodes: boolean;
  /** Classes that ComfyUI flags as paid. */
  apiNodes: string[];
  /** Classes that could be paid: not installed, or a third party's that may call a hosted service. */
  unknownNodes: string[];
}

export function isThirdParty(def: NodeDef): boolean {
  return def.python_module?.startsWith("custom_nodes") ?? false;
}

function loadsLocalModel(def: NodeDef | undefined): boolean {
  return !def?.api_node && (def?.output ?? []).some((type) => /^(CLIP|VAE|(\w+_)?MODEL)$/.test(`${type}`));
}

export function runtimeOf(nodes: PromptNode[], catalogue: Catalogue): Runtime {
  const classes = [...new Set(nodes.map((node) => node.class_type))];
  const apiNodes = classes.filter((name) => catalogue.get(name)?.api_node);
  const unknownNodes = classes.filter((name) => {
    const def = catalogue.get(name);
    return !def || (!def.api_node && isThirdParty(def) && mayBeHosted(name, def));
  });
  const usesApiNodes = apiNodes.length > 0;
  const paid = classes.some((name) => loadsLocalModel(catalogue.get(name))) ? "mixed" : "api";
  const unpaid = unknownNodes.length > 0 ? "unknown" : "local";
  return { runtime: usesApiNodes ? paid : unpaid, usesApiNodes, apiNodes, unknownNodes };
}
