// Seeded edits that mostly make sense for the document at hand.
import { Refusal } from "../../../src/base/errors.ts";
import { allScopes } from "../../../src/workflow/compile/scope.ts";
import { applyOperations } from "../../../src/workflow/edit/index.ts";
import { outputPorts } from "../../../src/workflow/nodes/ports.ts";
import { optionsOf } from "../../../src/workflow/validate/declared.ts";
import { View } from "../../../src/workflow/view.ts";

export function seeded(seed) {
  let state = (seed * 2654435761) % 2147483647 || 1;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return { next, pick: (list) => list[Math.floor(next() * list.length)] };
}

const PASSERS = {
  MODEL: ["LoraLoaderModelOnly", "LoraLoader"],
  CLIP: ["CLIPSetLastLayer"],
  IMAGE: ["ImageInvert", "ImageScaleBy", "BatchImagesNode", "ResizeImageMaskNode"],
  LATENT: ["LatentUpscaleBy"],
  CONDITIONING: ["FluxGuidance"],
  STRING: ["StringConcatenate"],
};

function valueFor({ declared, value }, { pick, next }) {
  const choices = declared && optionsOf(declared.spec);
  if (choices) return pick(choices);
  if (typeof value === "boolean") return !value;
  if (typeof value === "number") return value + (declared?.options.step ?? 1);
  return typeof value === "string" && declared?.type === "STRING"
    ? `see http://x/${Math.floor(next() * 99)} {"a": 1}`
    : undefined;
}

export function randomOperation(document, catalogue, random, kinds) {
  const { pick, next } = random;
  const view = new View(document, catalogue);
  const all = allScopes(view).flatMap((scope) =>
    scope.graph.nodes.map((node) => ({ scope, node, id: scope.idOf(node) })),
  );
  if (all.length === 0) return { op: "add", node_class: "EmptyImage" };
  const { scope, node, id } = pick(all);
  const some = () => [id, ...all.filter((other) => other.scope === scope && next() < 0.3).map((other) => other.id)];
  const widget = pick(view.widgets(node).filter((own) => own.declared));
  const output = pick(outputPorts(view, node));
  const instance = pick(all.filter((other) => view.contents(other.node)))?.id ?? id;
  const fits = (slot) => slot && slot.type === output?.type;
  const taker = pick(all.filter((other) => other.node.inputs?.some(fits)));
  const input = taker?.node.inputs.find(fits);
  const passer = pick(PASSERS[output?.type] ?? ["PreviewAny"]);
  const values = passer.startsWith("Lora") ? { lora_name: "styles/ink.safetensors" } : undefined;
  const makers = {
    value: () => ({ op: "set", node: id, values: { [widget?.name]: widget && valueFor(widget, random) } }),
    mode: () => ({ op: "set", node: id, mode: pick(["muted", "bypassed", "active"]) }),
    look: () => ({ op: "set", node: id, title: "Edited", color: "green", collapsed: next() < 0.5 }),
    add: () => ({
      op: "add",
      node_class: pick(["EmptyImage", "PreviewImage", "Note"]),
      inside: scope.path.join(":") || undefined,
    }),
    insert: () => ({
      op: "insert",
      node_class: passer,
      values,
      source: `${id}.${output?.name}`,
    }),
    remove: () => ({ op: "remove", node: id }),
    connect: () => ({ op: "connect", source: id, target: `${taker?.id}.${input?.name}` }),
    disconnect: () => ({ op: "disconnect", target: `${id}.${pick(node.inputs ?? [])?.name}` }),
    move: () => ({ op: "move", nodes: some(), by: [30, -20] }),
    align: () => ({ op: "align", nodes: some(), edge: pick(["left", "row"]) }),
    group: () => ({ op: "group", nodes: some(), title: "New" }),
    arrange: () => ({ op: "arrange", inside: scope.path.join(":") || undefined }),
    pack: () => ({ op: "pack", nodes: some() }),
    unpack: () => ({ op: "unpack", node: instance }),
    promote: () => ({ op: "promote", target: `${id}.${widget?.name}` }),
  };
  return makers[pick(kinds ?? Object.keys(makers))]();
}

/** Each of `count` edits that the engine takes, with the document after it. Anything but a refusal is thrown. */
export async function* randomEdits(start, catalogue, seed, count, kinds) {
  const random = seeded(seed);
  let document = start;
  for (let done = 0, tries = 0; done < count && tries < 4 * count; tries++) {
    const operation = randomOperation(document, catalogue, random, kinds);
    try {
      ({ document } = await applyOperations(document, catalogue, [operation]));
    } catch (error) {
      if (error instanceof Refusal) continue;
      throw new Error(`${JSON.stringify(operation)}: ${error.stack}`);
    }
    done++;
    yield { operation, document };
  }
}
