// `list_connections`: a line for each node with what feeds it, or everything about one node.

import { lines, listSome, type PageRequest, pageOf, quote } from "../../base/text.ts";
import type { Context, Reply } from "../../services/context.ts";
import { type NodeWiring, wiringOf } from "../../workflow/edit/connections.ts";
import { findNode } from "../../workflow/edit/names.ts";
import { listPorts, plain } from "../../workflow/edit/ports.ts";
import { View } from "../../workflow/view.ts";
import { withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";

export interface ConnectionsRequest extends PageRequest {
  workflow_ref: string;
  node?: string;
  layout?: boolean;
}

const USUAL_NODES = 60;

function heading({ id, class: type, title, roles = [], mode, group, pos, size }: NodeWiring, layout?: boolean): string {
  const tags = [...roles, ...(mode ? [mode] : [])];
  const place = layout && `at ${pos} size ${size}${group === undefined ? "" : ` in ${quote(group, 40)}`}`;
  return [id, plain(type), title && quote(title, 40), tags.length && `[${tags.join(", ")}]`, place]
    .filter(Boolean)
    .join(" ");
}

function inBrief(node: NodeWiring, layout?: boolean): string {
  const inputs = node.inputs.flatMap(({ name, type, from, required, widget }) => {
    if (from) return `${plain(name)}←${from}`;
    return widget ? [] : `${plain(name)} (${plain(type)}, ${required ? "UNLINKED" : "free"})`;
  });
  const sides = [listSome(inputs, 20), node.outputs.length && `gives ${listPorts(node.outputs)}`];
  return [heading(node, layout), sides.filter(Boolean).join("; ")].filter(Boolean).join(": ");
}

function inFull(node: NodeWiring): string {
  const inputs = node.inputs.map(({ name, type, from, required, widget, value }) => {
    const state = from ? `← ${from}` : widget ? `= ${quote(value, 200)}` : required ? "UNLINKED" : "free";
    return `  in ${plain(name)} (${plain(type)}) ${state}`;
  });
  const outputs = node.outputs.map(
    ({ name, type, to }) => `  out ${plain(name)} (${plain(type)}) → ${listSome(to) || "nothing"}`,
  );
  return lines(heading(node, true), listSome([...inputs, ...outputs], 80, "\n"));
}

export async function listConnections(request: ConnectionsRequest, context: Context): Promise<Reply> {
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
      const nodes = items.map((item) => item.describe());
      const rows = nodes.map((node) => (node.id === chosen ? inFull(node) : inBrief(node, request.layout)));
      return {
        text: lines(...rows, more) || "There are no nodes.",
        data: { workflow_ref: opened.ref, total: all.length, nodes },
      };
    },
    () => false,
  );
}
