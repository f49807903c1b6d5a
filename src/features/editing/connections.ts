// A workflow's nodes with their ports and links, a page at a time.

import { type PageRequest, pageOf } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import { type NodeWiring, wiringOf } from "../../workflow/edit/connections.ts";
import { findNode } from "../../workflow/edit/names.ts";
import { View } from "../../workflow/view.ts";
import { withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";

export interface ConnectionsRequest extends PageRequest {
  workflow_ref: string;
  node?: string;
}

export interface Connections {
  ref: string;
  /** How many nodes the workflow has, those in subgraphs included. */
  total: number;
  nodes: NodeWiring[];
  /** The id of the node that was asked for. `nodes` then holds it, and whatever is inside it. */
  chosen?: string;
  more?: string;
}

const USUAL_NODES = 60;

export async function listConnections(request: ConnectionsRequest, context: Context): Promise<Connections> {
  const opened = await openWorkflow(request.workflow_ref, context);
  return withLoaded(
    opened,
    context,
    ({ document, catalogue }) => {
      const view = new View(document, catalogue);
      const all = wiringOf(view);
      const chosen = request.node && findNode(view, request.node).path.join(":");
      const { items, more } = pageOf(
        chosen ? all.filter(({ id }) => `${id}:`.startsWith(`${chosen}:`)) : all,
        request,
        USUAL_NODES,
      );
      return { ref: opened.ref, total: all.length, nodes: items.map((item) => item.describe()), chosen, more };
    },
    () => false,
  );
}
