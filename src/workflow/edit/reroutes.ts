// Native reroutes: points that a link is drawn through. They change nothing that runs.
import { isObject, type JsonObject } from "../../base/json.ts";
import type { Graph } from "../document.ts";

const objectsIn = (list: unknown): JsonObject[] => (Array.isArray(list) ? list.filter(isObject) : []);

/** Makes these links straight, and drops each point that no other link runs through. */
export function dropReroutes(graph: Graph, links: Set<unknown>): void {
  // The newer schema keeps them on the graph, the older one under `extra`.
  for (const holder of objectsIn([graph, graph.extra])) {
    if (Array.isArray(holder.linkExtensions)) {
      holder.linkExtensions = objectsIn(holder.linkExtensions).filter(({ id }) => !links.has(id));
    }
    if (!Array.isArray(holder.reroutes)) continue;
    holder.reroutes = objectsIn(holder.reroutes).flatMap((point) => {
      const before = Array.isArray(point.linkIds) ? point.linkIds : [];
      const linkIds = before.filter((id) => !links.has(id));
      const unused = linkIds.length === 0 && before.length > 0 && objectsIn(graph.floatingLinks).length === 0;
      return unused ? [] : linkIds.length === before.length ? point : { ...point, linkIds };
    });
  }
  for (const link of objectsIn(graph.links)) if (links.has(link.id)) delete link.parentId;
}
