#!/usr/bin/env bun
import process from "node:process";
import { config } from "zod";

// Both runtimes would send even localhost to an office proxy, which cannot reach it and should not see our prompts.
process.env.NO_PROXY = process.env.no_proxy = [process.env.no_proxy || process.env.NO_PROXY, "localhost,127.0.0.1,::1"]
  .filter(Boolean)
  .join(",");

// Zod would compile a parser for each schema, which takes longer than all the parsing that we do.
config({ jitless: true });

const args = process.argv.slice(2);
// Clients start us this way, and should not wait for the command-line parser to load.
const servesStdio = args.length ? args.join(" ") === "serve" : !process.stdin.isTTY;

// A reader such as `head` may leave early. The command still finishes its work.
if (!servesStdio) {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

try {
  if (servesStdio) await (await import("./cli/serve.ts")).serve();
  else if (args.join(" ") === "worker") await (await import("./cli/worker.ts")).work();
  else if (!args.length) await (await import("./cli/menu.ts")).menu();
  else await (await import("./cli/program.ts")).createProgram().parseAsync(args, { from: "user" });
} catch (error) {
  console.error((await import("./base/errors.ts")).explain(error));
  process.exitCode = 1;
}
