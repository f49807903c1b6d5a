// What no install may do, whoever agrees to it.
import { listSome } from "../../../base/text.ts";
import type { Change, Conflict, Package, Packages } from "./inventory.ts";

/** PyTorch, what is compiled against one exact build of it, and the GPU libraries that it loads. */
const TORCH_FAMILY =
  /^(torch(vision|audio|sde|-directml|-npu)?|xformers|(pytorch-)?triton(-\w+)?|nvidia-(cu|nccl|nv(jit|tx|shmem)).*|rocm(-.*)?|intel-extension-for-pytorch)$/;

export function isTorchFamily(name: string): boolean {
  return TORCH_FAMILY.test(name);
}

/** `cu130` of `2.9.0+cu130`. */
export function buildTag(version: string): string | undefined {
  return version.split("+")[1];
}

/** Why a package index could not give this very build back. */
export function whyIrreplaceable({ version, source, inherited }: Package): string | undefined {
  if (buildTag(version)) return `is a special build (+${buildTag(version)})`;
  if (source && !inherited) return source === "conda" ? "belongs to conda" : "was not installed from a package index";
  return undefined;
}

/** Why a package must stay exactly as it is. */
export function whyFixed(installed: Package): string | undefined {
  return isTorchFamily(installed.name) ? "is part of the PyTorch build" : whyIrreplaceable(installed);
}

/** One sentence for each rule that the changes break. Pure additions break none. */
export function breaches(changes: Change[], installed: Packages, conflicts: Conflict[] = []): string[] {
  const moved = changes.flatMap(({ name, from, to }) => {
    const present = installed.get(name);
    if (!present) return [];
    if (!to) return [`It would remove ${name} ${from}.`];
    const why = whyFixed(present);
    return why ? [`It would replace ${name} ${from}, which ${why}, with ${to}.`] : [];
  });
  const broken = conflicts.filter(({ name }) => name === "ComfyUI" || isTorchFamily(name));
  return [...moved, ...broken.map(({ name, needs }) => `It would break ${name}, which needs ${needs}.`)];
}

/** `add a 1.0, b 2.0; change c 1.0 → 1.1` */
export function describeChanges(changes: Change[], max = 12): string {
  const groups = {
    change: changes.filter(({ from, to }) => from && to).map(({ name, from, to }) => `${name} ${from} → ${to}`),
    remove: changes.filter(({ to }) => !to).map(({ name, from }) => `${name} ${from}`),
    add: changes.filter(({ from }) => !from).map(({ name, to }) => `${name} ${to}`),
  };
  const parts = Object.entries(groups).filter(([, items]) => items.length);
  return parts.map(([verb, items]) => `${verb} ${listSome(items, max)}`).join("; ") || "no change";
}
