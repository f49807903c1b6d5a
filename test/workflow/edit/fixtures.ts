// Small workflows and classes that need nothing from outside the repository.
import subgraph from "../../../src/mock/demos/subgraph.json" with { type: "json" };
import textToImage from "../../../src/mock/demos/text-to-image.json" with { type: "json" };
import { BUILT_IN } from "../../../src/mock/nodes/built-in.ts";
import { catalogueOf } from "../../../src/workflow/catalogue.ts";
import { compile } from "../../../src/workflow/compile/index.ts";

export const def = (required, output = [], more = {}) => ({ input: { required }, output, ...more });

const branch = (key, required) => ({ key, inputs: { required } });

export const CLASSES = {
  ...BUILT_IN,
  UNETLoader: def({}, ["MODEL"]),
  CLIPLoader: def({}, ["CLIP"]),
  Guide: def(
    { positive: ["CONDITIONING"], negative: ["CONDITIONING"], vae: ["VAE"] },
    ["CONDITIONING", "CONDITIONING"],
    {
      output_name: ["positive", "negative"],
    },
  ),
  Sink: def({ images: ["IMAGE"] }, [], { output_node: true }),
  Boost: def({ conditioning: ["CONDITIONING"] }, ["CONDITIONING"]),
  Stack: def(
    {
      images: [
        "COMFY_AUTOGROW_V3",
        { template: { input: { required: { image: ["IMAGE"] } }, prefix: "image", min: 1, max: 9 } },
      ],
    },
    ["IMAGE"],
  ),
  Resize: def(
    {
      image: ["IMAGE"],
      how: [
        "COMFY_DYNAMICCOMBO_V3",
        { options: [branch("by", { factor: ["FLOAT", { default: 2 }] }), branch("like", { other: ["IMAGE"] })] },
      ],
      sharp: ["BOOLEAN", { default: true }],
    },
    ["IMAGE"],
  ),
};

export const catalogue = catalogueOf(CLASSES);

/** 4 checkpoint, 5 latent, 6 and 7 prompts in the group "Prompts", 3 sampler, 8 decoder, 9 save. */
export const plain = () => structuredClone(textToImage);

/** 11 text, 9 save, and 12, a subgraph of the nodes 3 to 8 whose input `text` is the positive prompt. */
export const nested = () => structuredClone(subgraph);

/** `nested` with 13, a second instance of the same subgraph. */
export function twins() {
  const document = nested();
  const first = document.nodes.find(({ id }) => id === 12);
  const outputs = first.outputs.map((output) => ({ ...output, links: [] }));
  document.nodes.push({ ...first, id: 13, pos: [0, 900], inputs: [], outputs, widgets_values: ["a desert"] });
  return document;
}

export const promptOf = (document, classes = catalogue) => compile(document, classes, { random: () => 0 }).prompt;

export const nodeOf = (graph, id) => graph.nodes.find((node) => node.id === id);

/** Nodes as `[id, type, values, links, more]`, where links map an input's name to `[origin, output, type]`. */
export function graphOf(...rows) {
  const links = [];
  const nodes = rows.map(([id, type, widgets_values = [], wired = {}, more = {}]) => {
    const inputs = Object.entries(wired).map(([name, [origin, output = 0, slotType = "*"]], slot) => {
      const link = origin === null ? null : links.push([links.length + 1, origin, output, id, slot, slotType]);
      return { name, type: slotType, link };
    });
    return { id, type, pos: [300 * id, 0], size: [200, 100], widgets_values, inputs, outputs: [], ...more };
  });
  for (const [id, origin, output, , , type] of links) {
    const { outputs } = nodes.find((node) => node.id === origin);
    while (outputs.length <= output) outputs.push({ type, links: [] });
    outputs[output].links.push(id);
  }
  return { nodes, links, version: 0.4 };
}
