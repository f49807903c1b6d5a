import connectNodes from "./connect-nodes.ts";
import editWorkflow from "./edit-workflow.ts";
import insertNode from "./insert-node.ts";
import listConnections from "./list-connections.ts";
import removeNode from "./remove-node.ts";
import saveWorkflow from "./save-workflow.ts";

export default [saveWorkflow, editWorkflow, connectNodes, insertNode, removeNode, listConnections];
