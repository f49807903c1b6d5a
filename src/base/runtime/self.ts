// How to start this program again, from any working directory and with nothing on PATH.
import { fileURLToPath } from "node:url";

declare const Deno: { execPath(): string; build: { standalone?: boolean } } | undefined;

export type Command = [program: string, ...args: string[]];

const fromHere = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** The path of the executable, or undefined when the program runs from source. */
export function compiledBinary(): string | undefined {
  if (typeof Deno !== "undefined") return Deno.build.standalone ? Deno.execPath() : undefined;
  // A compiled program's modules live in a virtual folder, which has another name on Windows.
  return /^(\/\$bunfs|B:[\\/]~BUN)[\\/]/.test(Bun.main) ? process.execPath : undefined;
}

/** From source, the flags keep the runtime from obeying a `.env`, `bunfig.toml` or `deno.json` where it is started. */
export function selfCommand(): Command {
  const binary = compiledBinary();
  if (binary) return [binary];
  const main = fromHere("../../main.ts");
  if (typeof Deno !== "undefined") return [Deno.execPath(), "run", "--allow-all", main];
  return [process.execPath, "--no-env-file", `--config=${fromHere("../../../bunfig.toml")}`, main];
}
