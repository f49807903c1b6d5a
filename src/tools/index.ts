// Every tool, in the order that clients list them.

import canvas from "./canvas/index.ts";
import discoverWorkflows from "./core/discover-workflows.ts";
import getWorkflow from "./core/get-workflow.ts";
import inspectNode from "./core/inspect-node.ts";
import interruptWorkflow from "./core/interrupt-workflow.ts";
import listModels from "./core/list-models.ts";
import logs from "./core/logs.ts";
import showOutput from "./core/show-output.ts";
import status from "./core/status.ts";
import uploadImage from "./core/upload-image.ts";
import waitForWorkflow from "./core/wait-for-workflow.ts";
import workflowRun from "./core/workflow-run.ts";
import edit from "./edit/index.ts";
import install from "./install/index.ts";
import provision from "./provision/index.ts";
import type { Tool } from "./tool.ts";

export const TOOLS: readonly Tool[] = [
  status,
  discoverWorkflows,
  getWorkflow,
  workflowRun,
  waitForWorkflow,
  interruptWorkflow,
  showOutput,
  uploadImage,
  listModels,
  inspectNode,
  logs,
  ...edit,
  ...canvas,
  ...provision,
  ...install,
];
