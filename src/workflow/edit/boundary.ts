// A subgraph's inputs and outputs as two nodes, the way the editor draws them, and back.
import { isDeepStrictEqual } from "node:util";
import { BOUNDARY, type GraphNode, type Link, type Subgraph, type SubgraphPort } from "../document.ts";
import { boxOf, TITLE_HEIGHT } from "../layout/boxes.ts";

/** What callers name them by, as in `12:inputs.image`. */
export const BOUNDARY_NAMES = new Map<string, number>([
  ["inputs", BOUNDARY.input],
  ["outputs", BOUNDARY.output],
]);

type Drawn = { id: number; bounding?: number[] } | undefined;

function geometry(drawn: unknown, ports: SubgraphPort[]): Pick<GraphNode, "pos" | "size"> {
  const bounding = (drawn as Drawn)?.bounding;
  return {
    pos: [bounding?.[0] ?? 0, (bounding?.[1] ?? 0) + TITLE_HEIGHT],
    size: [Math.max(bounding?.[2] ?? 0, 140), 20 * ports.length + 20],
  };
}

export function boundaryNodes(subgraph: Subgraph, leaving: (Link | undefined)[]): [entry: GraphNode, exit: GraphNode] {
  const { inputs = [], outputs = [] } = subgraph;
  const entry = inputs.map(({ name, type, label, linkIds }) => ({ name, type, label, links: linkIds }));
  const exit = outputs.map(({ name, type, label }, slot) => ({ name, type, label, link: leaving[slot]?.id }));
  return [
    { id: BOUNDARY.input, type: "inputs", outputs: entry, ...geometry(subgraph.inputNode, inputs) },
    { id: BOUNDARY.output, type: "outputs", inputs: exit, ...geometry(subgraph.outputNode, outputs) },
  ];
}

export function saveBoundary(subgraph: Subgraph, entry: GraphNode, exit: GraphNode): void {
  const [oldEntry, oldExit] = boundaryNodes(subgraph, []);
  const sides = [
    { node: entry, old: oldEntry, drawn: "inputNode", ports: "inputs", slots: "outputs" },
    { node: exit, old: oldExit, drawn: "outputNode", ports: "outputs", slots: "inputs" },
  ] as const;
  for (const { node, old, drawn, ports, slots } of sides) {
    if (!subgraph[drawn] || !isDeepStrictEqual(node.pos, old.pos)) {
      const { x, y, width, height } = boxOf(node);
      subgraph[drawn] = { ...(subgraph[drawn] as Drawn), id: node.id, bounding: [x, y, width, height] };
    }
    subgraph[ports] = node[slots]?.map(({ name = "", type, label, links, link }, index) => ({
      ...(subgraph[ports]?.[index] ?? { id: crypto.randomUUID(), name, type }),
      ...(label !== undefined && { label }),
      linkIds: (links as number[] | undefined) ?? (typeof link === "number" ? [link] : []),
    }));
  }
}
