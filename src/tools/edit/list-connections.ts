import * as z from "zod";
import { lines, listSome, quote } from "../../base/text.ts";
import { listConnections } from "../../features/editing/connections.ts";
import type { NodeWiring } from "../../workflow/edit/connections.ts";
import { listPorts, plain } from "../../workflow/edit/ports.ts";
import { pageArguments, workflowRef } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { nodeName } from "./arguments.ts";

const port = z.object({ name: z.string(), type: z.string() });

const nodeSchema = z.object({
  id: z.string(),
  class: z.string(),
  title: z.string().optional(),
  roles: z.array(z.string()).optional(),
  mode: z.string().optional(),
  group: z.string().optional(),
  inputs: z.array(
    port.extend({
      from: z.string().optional(),
      required: z.boolean().optional(),
      widget: z.boolean().optional(),
      value: z.unknown().optional(),
    }),
  ),
  outputs: z.array(port.extend({ to: z.array(z.string()) })),
  pos: z.array(z.number()),
  size: z.array(z.number()),
}) satisfies z.ZodType<NodeWiring>;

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

export default defineTool({
  description: "List a workflow's nodes with ids, roles, ports, types and links.",
  effect: "reads",
  input: {
    workflow_ref: workflowRef,
    node: nodeName.optional().describe("One node in full, with values"),
    layout: z.boolean().optional().describe("Add positions, sizes and groups"),
    ...pageArguments,
  },
  output: z.object({ workflow_ref: z.string(), total: z.int(), nodes: z.array(nodeSchema) }),
  async run({ layout, ...request }, context) {
    const { ref, total, nodes, chosen, more } = await listConnections(request, context);
    const rows = nodes.map((node) => (node.id === chosen ? inFull(node) : inBrief(node, layout)));
    return { text: lines(...rows, more) || "There are no nodes.", data: { workflow_ref: ref, total, nodes } };
  },
});
