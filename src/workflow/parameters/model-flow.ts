// Where a workflow's models come from, and which nodes each one passes through.
import { typeName } from "../catalogue.ts";
import { isLink, type PromptLink } from "../prompt.ts";
import { isModelFile } from "../validate/values.ts";
import type { Wiring } from "./wiring.ts";

export interface ModelFile {
  folder: string;
  name: string;
}

/** The output at which a MODEL or a CLIP first appears. */
export interface Root {
  output: PromptLink;
  file?: ModelFile;
}

const BASE_FOLDERS: Record<string, string> = { ckpt_name: "checkpoints", unet_name: "diffusion_models" };

/** The outputs of this type that a node takes, seen through any switch. */
export function feedsOf(wiring: Wiring, id: string, type: string): PromptLink[] {
  return wiring
    .takenPorts(id)
    .map((port) => wiring.value(wiring.origin(port)))
    .filter(isLink)
    .filter(([from, slot]) => typeName(wiring.def(from)?.output?.[slot] ?? "") === type);
}

/** This node, and each that a value of this type has passed on its way there. */
export function trailOf(wiring: Wiring, id: string, type: string): Set<string> {
  const trail = new Set([id]);
  for (const node of trail) for (const [from] of feedsOf(wiring, node, type)) trail.add(from);
  return trail;
}

export function settingOf(wiring: Wiring, node: string, input: string): unknown {
  return wiring.value(wiring.origin({ node, input }));
}

function baseFileOf(wiring: Wiring, id: string): ModelFile | undefined {
  const [file] = Object.entries(BASE_FOLDERS).flatMap(([input, folder]) => {
    const name = settingOf(wiring, id, input);
    return isModelFile(name) ? { folder, name: String(name) } : [];
  });
  return file;
}

/** Where the values of this type that these nodes take come from. */
export function rootsOf(wiring: Wiring, ids: Iterable<string>, type = "MODEL"): Root[] {
  const outputs = new Map([...ids].flatMap((id) => feedsOf(wiring, id, type)).map((link) => [String(link), link]));
  for (const [from] of outputs.values())
    for (const link of feedsOf(wiring, from, type)) outputs.set(String(link), link);
  return [...outputs.values()]
    .filter(([from]) => feedsOf(wiring, from, type).length === 0)
    .map((output) => ({ output, file: baseFileOf(wiring, output[0]) }));
}

/** The roots of the whole workflow, without a node that only takes one of them out of a pipe. */
export function distinctRoots(wiring: Wiring, type = "MODEL"): Root[] {
  const roots = rootsOf(wiring, wiring.active, type);
  const unpacks = ({ output: [id], file }: Root): boolean => {
    const before = !file && wiring.upstream([id]);
    return before && roots.some(({ output: [other] }) => other !== id && before.has(other));
  };
  return roots.filter((root) => !unpacks(root));
}
