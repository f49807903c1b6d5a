import { withManager } from "../support/plugins.ts";
import { snapshots } from "../support/replies.ts";
import { once, whileDown } from "./setup.ts";

snapshots({
  free_memory: () => once("process", { action: "free_memory" }),
  "start: it is running": () => once("process", { action: "start" }),
  "start: no local install": () => whileDown("process", { action: "start" }),
  "stop: one that we did not start": () => once("process", { action: "stop" }),
  "restart: through Manager": async () => (await withManager()).call("process", { action: "restart" }),
  "restart: no way to": () => once("process", { action: "restart" }),
  "restart: over a running job": async () => {
    const { call, mock } = await withManager();
    mock.faults.hold = true;
    await call("workflow_run", { workflow_ref: "server:text-to-image", await: false });
    return call("process", { action: "restart" });
  },
});
