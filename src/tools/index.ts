// Every tool, in the order that clients list them.
import inspectNode from "./core/inspect-node.ts";
import interruptWorkflow from "./core/interrupt-workflow.ts";
import listModels from "./core/list-models.ts";
import logs from "./core/logs.ts";
import status from "./core/status.ts";
import waitForWorkflow from "./core/wait-for-workflow.ts";
import workflowRun from "./core/workflow-run.ts";
import type { Tool } from "./tool.ts";

export const TOOLS: readonly Tool[] = [
  status,
  workflowRun,
  waitForWorkflow,
  interruptWorkflow,
  listModels,
  inspectNode,
  logs,
];
