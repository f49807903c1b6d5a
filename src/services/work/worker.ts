// Starting work in a process of its own, which outlives this one and ends with the work.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { parseJson, stringifyJson } from "../../base/json.ts";
import { LEAN_ENV } from "../../base/runtime/memory.ts";
import { selfCommand } from "../../base/runtime/self.ts";
import type { SettingsSource } from "../../base/settings.ts";
import type { Services } from "../context.ts";
import { type Order, perform, WORKERS } from "./perform.ts";

/** What a worker reads from its standard input. Unlike a command line or a file, nobody else sees the secrets in it. */
export interface Briefing {
  settings: SettingsSource;
  server: string;
  order: Order;
}

/** A worker that has been started, and has no work yet. */
export interface Worker {
  pid: number;
  /** Resolves when the worker has the order, so that this process may end. */
  give(order: Omit<Order, "worker">): Promise<void>;
  /** Ends a worker that will get no order. */
  dismiss(): void;
  ended: Promise<unknown>;
}

async function spawnWorker({ settings }: Services, worker: string): Promise<Worker> {
  const [program, ...args] = selfCommand();
  const child = spawn(program, [...args, "worker"], {
    env: { ...process.env, ...LEAN_ENV },
    detached: true,
    windowsHide: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  await once(child, "spawn");
  child.unref();
  // A worker that dies early closes the pipe. Whoever waits sees that from the task's record.
  child.stdin.on("error", () => {});
  const ended = new Promise((resolve) => child.once("exit", resolve));
  return {
    pid: child.pid as number,
    async give(order) {
      const briefing: Briefing = {
        settings: settings.source,
        server: settings.serverName,
        order: { ...order, worker },
      };
      await Promise.race([new Promise<void>((resolve) => child.stdin.end(stringifyJson(briefing), resolve)), ended]);
    },
    dismiss: () => void child.kill(),
    ended,
  };
}

function inThisProcess(services: Services, worker: string): Worker {
  const { promise: ended, resolve } = Promise.withResolvers<void>();
  const stop = new AbortController();
  return {
    pid: process.pid,
    async give(order) {
      services.onClose(() => {
        stop.abort();
        return ended;
      });
      // Through JSON, so that a kind behaves here as it does in a worker.
      resolve(perform(parseJson(stringifyJson({ ...order, worker })) as Order, services, stop));
    },
    dismiss: () => resolve(),
    ended,
  };
}

export async function startWorker(services: Services): Promise<Worker> {
  const id = crypto.randomUUID();
  const worker = services.detachesWork ? await spawnWorker(services, id) : inThisProcess(services, id);
  await services.state.write(WORKERS, id, { pid: worker.pid }).catch((error: unknown) => {
    worker.dismiss();
    throw error;
  });
  return worker;
}

/** Starts work that nobody waits for. `kind` is a key of the registry's `WORK_KINDS`. */
export async function detach(kind: string, input: unknown, services: Services): Promise<void> {
  await (await startWorker(services)).give({ kind, input });
}
