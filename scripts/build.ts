// Writes dist/comfy-easel, or the file given as the first argument. A second one names another system, as windows-x64.
import { dirname, join } from "node:path";
import { listedTools } from "../src/tools/listed.ts";
import { LIBRARIES } from "./gallery.ts";
import { runtimeFor, targetNamed } from "./release/targets.ts";

export const ROOT = join(import.meta.dir, "..");

/**
 * All that a Linux executable keeps, to stay small; using another ends the process. `sv` writes ISO dates.
 * Bun's default locale is always English there. Elsewhere it may be the user's, so all are kept.
 */
export const LOCALES = ["en", "ru", "sv"];

/**
 * The MCP SDK loads its schema validator at start-up, though only a person's answer to a plan ever needs it. Here it
 * gets a stand-in that loads the real one when it is first called.
 */
const validatorOnFirstUse: Bun.BunPlugin = {
  name: "validator on first use",
  setup(builder) {
    builder.onResolve({ filter: /^ajv(-formats)?$/ }, ({ path, importer }) =>
      importer.endsWith("ajv-provider.js")
        ? { path: Bun.resolveSync(path, dirname(importer)), namespace: "lazy" }
        : undefined,
    );
    builder.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      contents: `export default function (...given) {
        const real = require(${JSON.stringify(path)});
        return new.target ? new real(...given) : real(...given);
      }`,
    }));
  },
};

/** Gives the paths of the files that went in. Without `other`, the executable is for this machine. */
export async function build(outfile: string, other?: { target: string; executablePath: string }): Promise<string[]> {
  const forLinux = (other?.target ?? process.platform).includes("linux");
  const { metafile } = await Bun.build({
    entrypoints: [join(ROOT, "src/main.ts")],
    compile: {
      outfile,
      // Clients start us in the user's project, whose .env and preload scripts are not ours to obey.
      autoloadDotenv: false,
      autoloadBunfig: false,
      // Only hot loops are worth compiling. The rest costs more to compile than to run, on cores that ComfyUI needs.
      jitPolicy: 30,
      // Experimental, so every build has it and the tests run what is shipped.
      trim: forLinux ? { locales: LOCALES } : true,
      ...other,
    } as Bun.CompileBuildOptions,
    define: { LISTED_BY_BUILD: JSON.stringify(JSON.stringify(await listedTools())) },
    plugins: [validatorOnFirstUse],
    format: "esm",
    bytecode: true,
    minify: true,
    splitting: true,
    metafile: true,
  });
  return [...Object.keys(metafile?.inputs ?? {}).filter((input) => !input.startsWith("lazy:")), ...LIBRARIES];
}

if (import.meta.main) {
  const [outfile = join(ROOT, "dist/comfy-easel"), system] = process.argv.slice(2);
  await build(outfile, system ? await runtimeFor(targetNamed(system)) : undefined);
}
