#!/usr/bin/env bun
import process from "node:process";

const args = process.argv.slice(2);
// Clients start us this way, and should not wait for the command-line parser to load.
const servesStdio = args.length ? args.join(" ") === "serve" : !process.stdin.isTTY;

try {
  if (servesStdio) await (await import("./cli/serve.ts")).serve();
  else if (!args.length) await (await import("./cli/menu.ts")).menu();
  else await (await import("./cli/program.ts")).createProgram().parseAsync(args, { from: "user" });
} catch (error) {
  console.error((await import("./errors.ts")).explain(error));
  process.exitCode = 1;
}
