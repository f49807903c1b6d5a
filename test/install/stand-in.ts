import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { identify } from "../../src/features/install/process/table.ts";
import { until } from "../support/until.ts";

/** Puts a small main.py into `root`, and tells what became of each start of it. */
export function standIn(root) {
  copyFileSync(join(import.meta.dir, "comfy-stand-in.py"), join(root, "main.py"));
  copyFileSync(join(import.meta.dir, "../../src/bridge/restart.py"), join(root, "restart.py"));
  const starts = () => readFileSync(join(root, "starts"), "utf8").split("\n").slice(0, -1).map(JSON.parse);
  /** How many processes of each start are left. */
  async function alive() {
    const counts = starts().map(async ({ pids }) => (await Promise.all(pids.map(identify))).filter((it) => it.started));
    return (await Promise.all(counts)).map((each) => each.length);
  }
  /** By the bridge's own code. */
  function restartItself() {
    const before = starts().length;
    writeFileSync(join(root, "restart"), "");
    return until(() => starts().length > before);
  }
  return { starts, alive, restartItself };
}
