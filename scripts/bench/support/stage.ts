// What a benchmark runs on: the executable, scratch homes, and processes that end with it.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "../../build.ts";

export type Env = Record<string, string>;

const root = mkdtempSync(join(tmpdir(), "comfy-easel-bench-"));
const children = new Set<Bun.Subprocess>();
process.on("exit", () => {
  for (const child of children) child.kill();
  rmSync(root, { recursive: true, force: true });
});

export const EXECUTABLE = process.env.EASEL_BINARY || join(root, "comfy-easel");
if (!process.env.EASEL_BINARY) await build(EXECUTABLE);

/** An empty environment but for a home of its own, whose `work` folder is the working directory. */
export function freshHome(more: Env = {}): Env & { HOME: string; PWD: string } {
  const HOME = mkdtempSync(join(root, "home-"));
  mkdirSync(join(HOME, "work"));
  return { PATH: process.env.PATH ?? "", LANG: "C.UTF-8", HOME, PWD: join(HOME, "work"), ...more };
}

export function start(command: string[], env: Env): Bun.Subprocess<"pipe", "pipe", "ignore"> {
  const child = Bun.spawn(command, { env, cwd: env.PWD, stdin: "pipe", stderr: "ignore" });
  children.add(child);
  void child.exited.then(() => children.delete(child));
  return child;
}

/** Starts a command on a free port, and gives the address that it prints. */
export async function listening(command: string[], env: Env): Promise<{ child: Bun.Subprocess; url: string }> {
  const child = start([...command, "--port", "0"], env);
  const said = new TextDecoder().decode((await child.stdout.getReader().read()).value);
  const url = /http:\/\/[\d.]+:\d+[\w/?=-]*/.exec(said)?.[0];
  if (!url) throw new Error(`${command.join(" ")} did not start.`);
  return { child, url };
}

/** The ComfyUI in COMFYUI_TEST_URL, or else a mock in a process of its own. */
export async function comfyUrl(): Promise<string> {
  return process.env.COMFYUI_TEST_URL ?? (await listening([EXECUTABLE, "mock"], freshHome())).url;
}
