// Spawning ComfyUI so that it can outlive us, with its output going to a file.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, open } from "node:fs/promises";
import { delimiter, dirname } from "node:path";
import { messageOf, Refusal } from "../../../base/errors.ts";
import type { Env } from "../../../base/settings.ts";
import type { Context } from "../../../services/context.ts";
import { childEnv } from "../program.ts";
import { type Command, commandFor, windowsCommandLine } from "./command.ts";
import { type Launch, logFile, writeLaunch } from "./record.ts";
import { identify } from "./table.ts";

type Spawner = (command: Command, env: Env, log: string) => Promise<{ pid: number; job?: string }>;

const onWindows: Spawner = async (command, env, log) => {
  const { spawnInJob } = await import("./windows/spawn.ts");
  return spawnInJob(windowsCommandLine(command), command.cwd, env, log);
};

const inOwnGroup: Spawner = async ({ argv: [file = "", ...args], cwd }, env, log) => {
  const output = await open(log, "w", 0o600);
  try {
    const child = spawn(file, args, { cwd, env, detached: true, stdio: ["ignore", output.fd, output.fd] });
    await once(child, "spawn");
    child.unref();
    return { pid: child.pid as number };
  } finally {
    await output.close();
  }
};

function environmentFor({ path }: Command): Env {
  // With that variable, ComfyUI would restart by exiting, and leave the rest to a supervisor that it does not have.
  const { __COMFY_CLI_SESSION__: _, ...env } = childEnv();
  // Windows spells it Path.
  const name = Object.keys(env).find((each) => each.toUpperCase() === "PATH") ?? "PATH";
  return { ...env, [name]: [...path, env[name]].filter(Boolean).join(delimiter) };
}

export async function launch(root: string, context: Context, firstPid?: number): Promise<Launch> {
  const command = await commandFor(root, context);
  const log = logFile(context);
  await mkdir(dirname(log), { recursive: true });
  const [spawner, advice] =
    process.platform === "win32"
      ? [onWindows, "A script must be a .bat, .cmd, .ps1 or .py file."]
      : [inOwnGroup, "A script must be executable, with a #! line."];
  const { pid, job } = await spawner(command, environmentFor(command), log).catch((error: unknown) => {
    throw new Refusal("unavailable", `Cannot run ${command.argv[0]}: ${messageOf(error)}. ${advice}`);
  });
  const started = { pid, at: Date.now(), members: [{ ...(await identify(pid)), job }], firstPid };
  await writeLaunch(started, context);
  return started;
}
