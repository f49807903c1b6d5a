#!/usr/bin/env node
// The command that npm or Bun installs. It runs the source on the Bun that is on PATH, or else on one from npm.
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";
import spawn from "cross-spawn";

const inPackage = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const wanted = JSON.parse(readFileSync(inPackage("package.json"), "utf8")).engines.bun.replace(">=", "");
const found = spawn.sync("bun", ["--version"], { cwd: inPackage("."), encoding: "utf8" }).stdout ?? "";
const isRecent = found.trim().localeCompare(wanted, "en", { numeric: true }) >= 0;

// Clients start us in the user's project, whose packages, .env and preload scripts are not ours to obey.
const [program, ...start] = isRecent ? ["bun"] : ["npx", "--yes", `--prefix=${inPackage(".")}`, `bun@${wanted}`];
const main = ["--no-env-file", `--config=${inPackage("bunfig.toml")}`, inPackage("src/main.ts")];
const child = spawn(program, [...start, ...main, ...process.argv.slice(2)], { stdio: "inherit" });

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
child.on("error", (error) => {
  console.error(`comfy-easel needs Bun ${wanted} or later on PATH, or npx to fetch it: ${error.message}`);
  process.exit(1);
});
