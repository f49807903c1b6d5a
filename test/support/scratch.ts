import { mkdtempSync, realpathSync } from "node:fs";
import { join } from "node:path";

/** A new empty folder, removed when the test run ends. */
export function scratch() {
  return realpathSync(mkdtempSync(join(globalThis.scratchRoot, "t-")));
}

/** Runs when the current test ends. */
export function later(cleanup) {
  globalThis.cleanups.push(cleanup);
}
