// A script for Deno. The program loads most of itself on first use, so starting it proves little.
import assert from "node:assert";
import { readdirSync, readFileSync } from "node:fs";

const source = new URL("../../src/", import.meta.url);
const LATE_IMPORT = /(?<!typeof )\bimport\(\s*"([^"]+)"(?:,\s*\{\s*with: \{ type: "(\w+)")?/g;
/** These open Windows' own libraries, or run in a browser. */
const ELSEWHERE = /process[\\/]windows[\\/]|gallery[\\/]page[\\/]/;
let embedded = 0;

for (const path of readdirSync(source, { recursive: true })) {
  if (!/(?<!\.d|^main)\.ts$/.test(path) || ELSEWHERE.test(path)) continue;
  const url = new URL(path, source);
  await import(url);
  for (const [, name, type] of readFileSync(url, "utf8").matchAll(LATE_IMPORT)) {
    if (ELSEWHERE.test(new URL(name, url).pathname)) continue;
    await import(name.startsWith(".") ? new URL(name, url) : name, type && { with: { type } });
    if (type) embedded++;
  }
}
assert(embedded > 0);
