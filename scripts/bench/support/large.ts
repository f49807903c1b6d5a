// A workflow of 420 nodes: text to image, then a row of groups, of which every third is off.
import textToImage from "../../../src/mock/demos/text-to-image.json" with { type: "json" };
import type { Document, GraphNode, LinkRow } from "../../../src/workflow/document.ts";

const NODES = 420;
const GROUP_SIZE = 14;
const [DECODER, SAVER] = [8, 9];

export function largeWorkflow(): Document {
  const document = structuredClone(textToImage) as unknown as Document & { links: LinkRow[] };
  const added = NODES - document.nodes.length;
  // The link into each added node has that node's id, and the last goes on to the save node.
  const idAt = (at: number): number => 100 + at;
  const nodes = Array.from({ length: added }, (_, at): GraphNode => {
    const group = Math.floor(at / GROUP_SIZE);
    return {
      id: idAt(at),
      type: at === 0 ? "ImageScaleBy" : "ImageInvert",
      pos: [2000 + 300 * group, 100 + 150 * (at % GROUP_SIZE)],
      size: [200, 80],
      mode: group % 3 === 2 ? 4 : 0,
      inputs: [{ name: "image", type: "IMAGE", link: idAt(at) }],
      outputs: [{ name: "IMAGE", type: "IMAGE", links: [idAt(at + 1)] }],
      widgets_values: at === 0 ? ["lanczos", 2] : [],
    };
  });
  const path = [DECODER, ...nodes.map(({ id }) => id), SAVER];
  const links = path.slice(1).map((to, at): LinkRow => [idAt(at), path[at] as number, 0, to, 0, "IMAGE"]);
  for (const { id, inputs, outputs } of document.nodes) {
    if (id === DECODER && outputs?.[0]) outputs[0].links = [idAt(0)];
    if (id === SAVER && inputs?.[0]) inputs[0].link = idAt(added);
  }
  const groups = Array.from({ length: Math.ceil(added / GROUP_SIZE) }, (_, group) => ({
    title: group === 0 ? "🔍 UPSCALE ×2" : `🎨 Colour pass ${group}`,
    bounding: [1980 + 300 * group, 0, 240, 150 * GROUP_SIZE + 100] as [number, number, number, number],
  }));
  return {
    ...document,
    last_node_id: idAt(added),
    last_link_id: idAt(added),
    nodes: [...document.nodes, ...nodes],
    links: [...document.links.filter((link) => link?.[3] !== SAVER), ...links],
    groups: [...(document.groups ?? []), ...groups],
  };
}
