import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import { editWorkflow } from "../../features/editing/edit.ts";
import { undoEdit } from "../../features/editing/undo.ts";
import { EDGES, FIELDS, MODES, type OperationName } from "../../workflow/edit/operations.ts";
import { jsonArguments, map } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { editedSchema, undoneSchema, wordEdited, wordUndone } from "../wording/edits.ts";
import { editArguments, nodeName } from "./arguments.ts";

const MAX_OPERATIONS = 500;
const pair = z.array(z.number().min(-1e7).max(1e7)).min(2).max(2);

const operation = z
  .strictObject({
    node: nodeName,
    nodes: z.array(nodeName),
    group: z.string(),
    inside: nodeName.describe("A subgraph node"),
    node_class: z.string(),
    workflow_ref: z.string(),
    inputs: map,
    as: z.string().describe("Name for the new node in later operations"),
    source: nodeName,
    target: nodeName,
    values: map,
    properties: map,
    labels: map.describe("Port: label"),
    ...jsonArguments,
    title: z.string(),
    mode: z.enum(MODES),
    color: z.string(),
    collapsed: z.boolean(),
    pos: pair,
    by: pair,
    size: pair,
    edge: z.enum(EDGES),
    reconnect: z.boolean(),
  })
  .partial()
  .extend({ op: z.enum(Object.keys(FIELDS) as OperationName[]) });

export default defineTool({
  description: `Files and canvas: are edited in place, server: only with overwrite. save_as edits a copy of anything. All operations apply or none. A node is an id (12:7 inside subgraph 12), title, class or role; a port is node.port. NODES is node, nodes or group (a title).
set NODES values|properties|labels|title|mode|color|collapsed|pos|size (values alone: overrides)
add node_class|workflow_ref (as a subgraph) values? inputs? ({port:source}) pos? inside?
duplicate NODES
insert (or a workflow_ref), remove, connect: as their tools
disconnect source|target
move NODES pos|by
group nodes title color? (group: change one)
ungroup group
arrange NODES?|inside?
align NODES edge
pack NODES title?
unpack node
promote target (an input in a subgraph)
undo (alone)`,
  effect: "changes",
  input: { ...editArguments, operations: z.array(operation).min(1).max(MAX_OPERATIONS) },
  output: z.union([editedSchema, undoneSchema]),
  async run({ operations, ...request }, context) {
    if (operations.some(({ op }) => op !== "undo")) return wordEdited(await editWorkflow(request, operations, context));
    if (request.save_as || operations.length > 1) {
      throw new Refusal("invalid_argument", "undo takes back one call, in place. Send it alone, without save_as.");
    }
    return wordUndone(await undoEdit(request.workflow_ref, context));
  },
});
