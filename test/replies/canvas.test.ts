import { scriptedTab, withBridge } from "../support/plugins.ts";
import { snapshots } from "../support/replies.ts";
import { once } from "./setup.ts";

const TABS = { action: "tabs" };

snapshots({
  "no bridge node": () => once("canvas", TABS),
  "a wrong token": async () =>
    (await withBridge({ env: { COMFYUI_BRIDGE_TOKEN: "another-token" } })).call("canvas", TABS),
  "no tab": async () => (await withBridge()).call("canvas", TABS),
  "no tab, for a reference": async () => (await withBridge()).call("get_workflow", { workflow_ref: "canvas:" }),
  "no tab, for the browser's log": async () => (await withBridge()).call("logs", { source: "browser" }),
  "an argument of another action": async () =>
    (await withBridge()).call("canvas", { action: "close", workflow_ref: "server:a" }),
  "a fault in the page": async () => {
    const { call, mock } = await withBridge();
    await scriptedTab(mock, {});
    return call("canvas", { action: "screenshot" });
  },
});
