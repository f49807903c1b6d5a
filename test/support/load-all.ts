// A script for Deno. The program loads most of itself on first use, so starting it proves little.
import assert from "node:assert";
import { readdirSync, readFileSync } from "node:fs";
import { readAsset } from "../../src/runtime/assets.ts";

const source = new URL("../../src/", import.meta.url);
const isModule = (path) => /(?<!\.d|^main)\.ts$/.test(path);

for (const path of readdirSync(source, { recursive: true }).filter(isModule)) {
  const url = new URL(path, source);
  await import(url);
  for (const [, name] of readFileSync(url, "utf8").matchAll(/\bimport\("([^."][^"]*)"\)/g)) await import(name);
}

const assets = [...readFileSync(new URL("runtime/assets.ts", source), "utf8").matchAll(/^ {2}"?([\w./-]+)"?: \(\)/gm)];
assert(assets.length);
for (const [, name] of assets) assert((await readAsset(name)).length, name);
