// bun run bench [PART…]: each part in a process of its own, on one build. docs/benchmarks.md gives the methods.
import { join } from "node:path";
import { EXECUTABLE } from "./support/stage.ts";

const PARTS = [
  "peers",
  "tasks",
  "convert",
  "search",
  "models",
  "history",
  "gallery",
  "batch",
  "scale",
  "memory",
  "bad-day",
  "download",
  "canvas",
  "editor",
  "examples",
  "pictures",
];

const asked = process.argv.slice(2);
const unknown = asked.find((part) => !PARTS.includes(part));
if (unknown) throw new Error(`There is no part ${unknown}. The parts are ${PARTS.join(", ")}.`);

for (const part of asked.length ? asked : PARTS) {
  console.log(`\n## ${part}`);
  const { success } = Bun.spawnSync([process.execPath, join(import.meta.dir, `${part}.ts`)], {
    env: { ...process.env, EASEL_BINARY: EXECUTABLE },
    stdio: ["ignore", "inherit", "inherit"],
  });
  if (!success) process.exitCode = 1;
}
