// Running another program: always from a list of arguments, never through a shell.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import { messageOf, Refusal } from "../../base/errors.ts";
import { envWithoutSecrets } from "../../base/process.ts";
import type { Env } from "../../base/settings.ts";
import { clip } from "../../base/text.ts";
import { identify, signalProcess, stopTree } from "./process/table.ts";

export interface Outcome {
  ok: boolean;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd?: string;
  input?: string;
  signal?: AbortSignal;
  onSpawn?(pid: number): Promise<void>;
}

/** A package's build script and a node pack are a stranger's code, so our secrets are not handed down. */
export function childEnv(): Env {
  return { ...envWithoutSecrets(), PYTHONIOENCODING: "utf-8", PYTHONUNBUFFERED: "1" };
}

export async function runProgram([file = "", ...args]: string[], options: RunOptions = {}): Promise<Outcome> {
  const { cwd, input, signal, onSpawn } = options;
  signal?.throwIfAborted();
  // A group of its own lets a cancel reach the compilers that an installer starts. Windows has no groups.
  const detached = process.platform !== "win32";
  const child = spawn(file, args, { cwd, env: childEnv(), detached, windowsHide: true });
  await once(child, "spawn").catch((error: unknown) => {
    throw new Refusal("unavailable", `Cannot run ${file}: ${messageOf(error)}.`);
  });
  const pid = child.pid as number;
  const cancel = (): void => {
    if (detached) signalProcess(-pid, "SIGKILL");
    else if (child.exitCode === null)
      identify(pid)
        .then((member) => stopTree([member], 0))
        .catch(() => child.kill());
  };
  signal?.addEventListener("abort", cancel);
  if (signal?.aborted) cancel();
  child.stdin.on("error", () => {}).end(input);
  try {
    const ending = [text(child.stdout), text(child.stderr), once(child, "close"), onSpawn?.(pid)] as const;
    const [stdout, stderr, [code]] = await Promise.all(ending);
    signal?.throwIfAborted();
    return { ok: code === 0, stdout, stderr };
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}

/** The end of a program's output, marked as quoted. */
export function lastLines(output: string, count = 6, width = 200): string {
  return stripVTControlCharacters(output)
    .split(/[\r\n]+/)
    .filter((line) => /[^\s~^]/.test(line))
    .slice(-count)
    .map((line) => `> ${clip(line.trimEnd(), width)}`)
    .join("\n");
}
