// The ready-made subgraphs that the mock offers. Each puts a picture through one node.
import { sha256 } from "../base/hash.ts";

const STEPS = [
  { name: "Image Upscale (Lanczos)", type: "ImageScaleBy", values: ["lanczos", 2], shown: ["scale_by"] },
  { name: "Invert Colors", type: "ImageInvert", values: [], shown: [] },
];

type Step = (typeof STEPS)[number];

function workflowOf({ name, type, values, shown }: Step, index: number): object {
  const id = `00000000-0000-4000-8000-00000000000${index + 1}`;
  const inputs = [
    { name: "image", type: "IMAGE" },
    ...shown.map((widget) => ({ name: widget, type: "FLOAT", widget: { name: widget } })),
  ];
  const output = { name: "IMAGE", type: "IMAGE" };
  const last = inputs.length + 1;
  const frame = { pos: [0, 0], size: [270, 90], flags: {}, order: 0, mode: 0, properties: {} };
  const subgraph = {
    ...{ id, name, version: 1, revision: 0, config: {}, widgets: [], groups: [], extra: {} },
    state: { lastGroupId: 0, lastNodeId: 2, lastLinkId: last, lastRerouteId: 0 },
    inputNode: { id: -10, bounding: [-200, 0, 120, 80] },
    outputNode: { id: -20, bounding: [350, 0, 120, 60] },
    inputs: inputs.map(({ name, type }, slot) => ({
      id: `${id.slice(0, -2)}1${slot}`,
      name,
      type,
      linkIds: [slot + 1],
    })),
    outputs: [{ id: `${id.slice(0, -2)}20`, ...output, linkIds: [last] }],
    nodes: [
      {
        id: 1,
        type,
        ...frame,
        inputs: inputs.map((input, slot) => ({ ...input, link: slot + 1 })),
        outputs: [{ ...output, links: [last] }],
        widgets_values: values,
      },
    ],
    links: [
      ...inputs.map(({ type }, slot) => ({
        id: slot + 1,
        origin_id: -10,
        origin_slot: slot,
        target_id: 1,
        target_slot: slot,
        type,
      })),
      { id: last, origin_id: 1, origin_slot: 0, target_id: -20, target_slot: 0, type: "IMAGE" },
    ],
  };
  const instance = {
    id: 2,
    type: id,
    ...frame,
    inputs: inputs.map((input) => ({ ...input, link: null })),
    outputs: [{ ...output, links: [] }],
    widgets_values: [],
  };
  return {
    last_node_id: 2,
    last_link_id: 0,
    nodes: [instance],
    links: [],
    version: 0.4,
    definitions: { subgraphs: [subgraph] },
  };
}

const entryOf = ({ name }: Step): object => ({ source: "templates", name, info: { node_pack: "comfyui" } });

export function listedBlueprints(): object {
  return Object.fromEntries(STEPS.map((step) => [sha256(step.name), entryOf(step)]));
}

export function blueprintWithId(id: string): object | null {
  const step = STEPS.find(({ name }) => sha256(name) === id);
  return step ? { ...entryOf(step), data: JSON.stringify(workflowOf(step, STEPS.indexOf(step))) } : null;
}
