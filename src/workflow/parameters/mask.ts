// The `mask` override: which loader takes it, and which picture it lies on.
import { Refusal } from "../../base/errors.ts";
import { listSome } from "../../base/text.ts";
import { isLink } from "../prompt.ts";
import type { Draft } from "./draft.ts";
import { normalise } from "./labels.ts";
import { MASK_LOADER, mainLoaders, pictureLoaders, usersByNode } from "./pictures.ts";
import type { Change, Plan } from "./plan.ts";
import type { Port, Wiring } from "./wiring.ts";

/** Gives the server's name for a file that is white where the mask is. `picture` is a value that `image` would take. */
export type DrawMask = (given: unknown, picture: string | undefined) => Promise<string>;

/** The outputs by which a mask that a person painted enters the workflow. */
export function maskOutputs(wiring: Wiring): [node: string, slot: number][] {
  const loaders = new Set(pictureLoaders(wiring).map(({ node }) => node));
  const links = wiring.ports.flatMap((port) => {
    const link = wiring.value(port);
    if (!isLink(link) || wiring.def(link[0])?.output?.[link[1]] !== "MASK") return [];
    const isPainted = loaders.has(link[0]) || [MASK_LOADER, "Painter"].includes(wiring.node(link[0]).class_type);
    // There the loader's mask only puts the picture's own transparency back.
    return isPainted && wiring.node(port.node).class_type !== "JoinImageWithAlpha" ? [link] : [];
  });
  return [...new Map(links)];
}

/** `mask`, or `<id>.mask` for one of several. Any other key that ends so is a node's own input. */
export function isMaskKey(wiring: Wiring, key: string): boolean {
  if (normalise(key) === "mask")
    return maskOutputs(wiring).length > 0 || !wiring.ports.some((port) => isOwnMask(wiring, port));
  return key.endsWith(".mask") && maskOutputs(wiring).some(([id]) => key === `${id}.mask`);
}

function isOwnMask(wiring: Wiring, port: Port): boolean {
  const source = wiring.source(port);
  return source !== undefined && [port.input, source.label].some((name) => normalise(name ?? "") === "mask");
}

/** The loader of the picture that the mask is painted on, or else of the first that it meets. */
function pictureUnder(wiring: Wiring, start: string): string | undefined {
  const loaders = [...mainLoaders(wiring), ...pictureLoaders(wiring)].map(({ node }) => node);
  const users = usersByNode(wiring);
  const reached = new Set([start]);
  for (const id of reached) {
    const before = wiring.upstream([id]);
    const found = loaders.find((loader) => before.has(loader));
    if (found) return found;
    for (const { node } of users.get(id) ?? []) reached.add(node);
  }
  return undefined;
}

function chooseOutput(wiring: Wiring, key: string): [node: string, slot: number] {
  const all = maskOutputs(wiring);
  const [only, other] = all.filter(([id]) => normalise(key) === "mask" || key === `${id}.mask`);
  if (!only) throw new Refusal("not_found", "matches nothing: this workflow loads no mask. auto:inpaint takes one.");
  if (other) throw new Refusal("ambiguous", `is ambiguous. Use ${listSome(all.map(([id]) => `${id}.mask`))}.`);
  return only;
}

/** Gives the mask a loader of its own, so that the picture's file stays as it is. Returns that, and the picture's. */
export function placeMask(draft: Draft, key: string): { loader: string; picture?: string } {
  const before = draft.wiring;
  const output = chooseOutput(before, key);
  const picture = pictureUnder(before, output[0]);
  if (before.node(output[0]).class_type === MASK_LOADER) return { loader: output[0], picture };
  draft.splice({ output, type: MASK_LOADER, values: {} });
  const [loader = ""] = draft.wiring.active.difference(before.active);
  return { loader, picture };
}

/** `others` are those of the other overrides, before their files have the server's names. */
export async function planMask(
  wiring: Wiring,
  { key, given, loader, picture }: { key: string; given: unknown; loader: string; picture?: string },
  others: Change[],
  draw: DrawMask,
): Promise<Plan> {
  const port = pictureLoaders(wiring).find(({ node }) => node === picture);
  const set = others.find(({ slot }) => slot.use.node === picture && slot.use.input === port?.input);
  const saved = port && String(wiring.value(wiring.origin(port)));
  // A saved name is the server's file, even if the workspace has one of that name.
  const under = set ? String(set.value) : saved && (/ \[\w+\]$/.test(saved) ? saved : `${saved} [input]`);
  const values = { image: await draw(given, under), channel: "red" };
  const changes = Object.entries(values).map(([input, value]) => ({
    slot: wiring.slot({ node: loader, input }),
    value,
  }));
  return { key, changes };
}
