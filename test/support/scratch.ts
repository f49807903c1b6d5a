import { mkdtempSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";

/** A new empty folder, removed when the test run ends. */
export function scratch() {
  return realpathSync(mkdtempSync(join(globalThis.scratchRoot, "t-")));
}

/** Every file below a folder, with forward slashes. Under Wine, `Bun.Glob` and a recursive `readdir` stop two levels down. */
export function pathsIn(folder, prefix = "") {
  return readdirSync(join(folder, prefix), { withFileTypes: true }).flatMap((entry) => {
    if (entry.isDirectory()) return pathsIn(folder, `${prefix}${entry.name}/`);
    return entry.isFile() ? [prefix + entry.name] : [];
  });
}

/** Runs when the current test ends. */
export function later(cleanup) {
  globalThis.cleanups.push(cleanup);
}
