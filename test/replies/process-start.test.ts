import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { describePython, localInstall, writeFiles } from "../support/install.ts";
import { snapshots } from "../support/replies.ts";
import { later } from "../support/scratch.ts";

describePython("with Python", () => {
  async function startable(files = {}) {
    const { call, root } = await localInstall({ caller: { oneShot: false } });
    copyFileSync(join(import.meta.dir, "../install/comfy-stand-in.py"), join(root, "main.py"));
    writeFiles(root, files);
    const act = (action, more) => call("process", { action, ...more });
    later(() => act("stop"));
    return act;
  }

  // What it has printed by then would be part of the reply.
  const SILENT = "import time\ntime.sleep(120)\n";

  snapshots({
    "start, restart and stop": async () => {
      const act = await startable();
      return [await act("start"), await act("restart"), await act("stop")];
    },
    "still starting": async () => (await startable({ "main.py": SILENT }))("start", { timeout: 0 }),
  });
});
