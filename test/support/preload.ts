import { afterAll, afterEach } from "bun:test";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";

fc.configureGlobal({ seed: 20270102 });

const root = mkdtempSync(join(tmpdir(), "comfy-easel-"));
globalThis.scratchRoot = root;
// Windows cannot delete what a worker that is just ending still has open.
afterAll(() => rm(root, { recursive: true, force: true }).catch(() => {}));

globalThis.cleanups = [];
afterEach(async () => {
  for (const cleanup of globalThis.cleanups.splice(0).reverse()) await cleanup();
});
