// Writes dist/comfy-easel, or the file given as the first argument.
import { join } from "node:path";

const root = join(import.meta.dir, "..");

await Bun.build({
  entrypoints: [join(root, "src/main.ts")],
  // Clients start us in the user's project, whose .env and preload scripts are not ours to obey.
  compile: { outfile: process.argv[2] ?? join(root, "dist/comfy-easel"), autoloadDotenv: false, autoloadBunfig: false },
  format: "esm",
  bytecode: true,
  minify: true,
  splitting: true,
});
