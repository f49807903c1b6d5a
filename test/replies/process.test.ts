import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { describePython, localInstall, writeFiles } from "../support/install.ts";
import { withManager } from "../support/plugins.ts";
import { snapshots } from "../support/replies.ts";
import { later } from "../support/scratch.ts";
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

describePython("with Python", () => {
  async function startable(files = {}) {
    const { call, root } = await localInstall({ caller: { oneShot: false } });
    copyFileSync(join(import.meta.dir, "../install/comfy-stand-in.py"), join(root, "main.py"));
    writeFiles(root, files);
    const act = (action, more) => call("process", { action, ...more });
    later(() => act("stop"));
    return act;
  }

  snapshots({
    "start, restart and stop": async () => {
      const act = await startable();
      return [await act("start"), await act("restart"), await act("stop")];
    },
    "still starting": async () => (await startable({ slow: "" }))("start", { timeout: 0 }),
  });
});
