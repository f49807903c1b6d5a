import { afterAll, afterEach } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";

fc.configureGlobal({ seed: 20270102 });

const root = mkdtempSync(join(tmpdir(), "comfy-easel-"));
globalThis.scratchRoot = root;
afterAll(() => rmSync(root, { recursive: true, force: true }));

globalThis.cleanups = [];
afterEach(async () => {
  for (const cleanup of globalThis.cleanups.splice(0).reverse()) await cleanup();
});
