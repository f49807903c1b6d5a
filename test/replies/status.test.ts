import { withBridge, withManager } from "../support/plugins.ts";
import { snapshots } from "../support/replies.ts";
import { held, once, setup, whileDown } from "./setup.ts";

async function logs(args) {
  const { call, mock } = await setup();
  mock.log("Cannot import /x/custom_nodes/broken module for custom nodes: No module named 'cv2'");
  return call("logs", args);
}

snapshots({
  "status: idle": () => once("status"),
  "status: a job is running": async () => (await held()).call("status"),
  "status: with Manager": async () => (await withManager()).call("status"),
  "status: with the bridge": async () => (await withBridge()).call("status"),
  "status: a login is needed": () => once("status", {}, { mock: { basicAuth: { user: "ann", password: "s3cret!" } } }),
  "status: faults in the settings": () => once("status", {}, { env: { COMFYUI_TOOLS: "core,edti" } }),
  "status: ComfyUI is down": () => whileDown("status"),
  "logs: the end": () => logs({}),
  "logs: a query": () => logs({ query: "cv2" }),
  "logs: no match": () => logs({ query: "zebra", level: "error" }),
  "logs: ComfyUI is down": () => whileDown("logs"),
});
