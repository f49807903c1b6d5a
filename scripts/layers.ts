// Checks that imports under src point down this list. Imports of types alone are free.
import { dirname, join, relative } from "node:path";
import { ROOT } from "./build.ts";

const LAYERS = `main.ts cli mcp tools editing overview provision host runs canvas library cost knowledge clients
  context.ts tasks.ts mock guards comfy workflow media bridge runtime`.split(/\s+/);

/** Where a lower layer hands over to a higher one, which it loads only then. */
const HAND_OVERS = [
  "library/open.ts > canvas/source.ts",
  "library/open.ts > runs/source.ts",
  "guards/consent.ts > canvas/ask.ts",
];

const SOURCE = join(ROOT, "src");
const transpiler = new Bun.Transpiler({ loader: "ts" });

/** The other files directly in src are small tools for everyone. */
function depthOf(file: string): number {
  const [top = "", rest] = file.split("/");
  if (rest && top !== ".." && !LAYERS.includes(top)) throw new Error(`Add src/${top} to scripts/layers.ts.`);
  return LAYERS.includes(top) ? LAYERS.indexOf(top) : LAYERS.length;
}

function faultsOf(file: string, text: string): string[] {
  const faults = transpiler.scanImports(text.replace(/^#!.*/, "")).flatMap(({ path, kind }) => {
    if (path.startsWith("@modelcontextprotocol/") && !file.startsWith("mcp/")) return "uses the MCP SDK outside mcp/";
    if (/^node:(fs|net|http|child_process)/.test(path) && file.startsWith("workflow/")) return `does I/O with ${path}`;
    if (!path.startsWith(".")) return [];
    const target = relative(SOURCE, join(SOURCE, dirname(file), path)).replaceAll("\\", "/");
    const isHandOver = kind === "dynamic-import" && HAND_OVERS.includes(`${file} > ${target}`);
    return depthOf(target) < depthOf(file) && !isHandOver ? `imports ${target}, which is above it` : [];
  });
  if (/\b(Bun|Deno)\.[a-zA-Z]/.test(text) && !file.startsWith("runtime/"))
    faults.push("names a runtime outside runtime/");
  return faults.map((fault) => `src/${file} ${fault}.`);
}

for await (const path of new Bun.Glob("**/*.ts").scan(SOURCE)) {
  for (const fault of faultsOf(path.replaceAll("\\", "/"), await Bun.file(join(SOURCE, path)).text())) {
    console.error(fault);
    process.exitCode = 1;
  }
}
