// A workflow that was joined to another is marked, so that `positive_prompt` and the like go on meaning the first one's.
import { type Document, type GraphNode, graphsOf } from "./document.ts";

/** Holds the instance's first id, which is higher than that of any joined before it. */
export const JOINED_PROPERTY = "joinedAsPart";

/** The ids of the joined workflows' instances, in the order that they were joined. */
export function joinedParts(document: Document): string[] {
  const nodes = graphsOf(document).flatMap((graph) => graph.nodes.filter((node) => node.properties?.[JOINED_PROPERTY]));
  const order = ({ properties }: GraphNode): number => Number(properties?.[JOINED_PROPERTY]);
  return nodes.sort((a, b) => order(a) - order(b)).map(({ id }) => String(id));
}
