import { once } from "node:events";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { sleep, within } from "../base/async.ts";
import { LIMITS } from "../base/limits.ts";
import { shrinkHeap } from "../base/runtime/memory.ts";
import type { Services } from "../services/context.ts";
import { createServer } from "./server.ts";

const SETTLED_AFTER_MS = 300;

/** Serves until the client closes our input. A script that piped its calls in still gets their answers. */
export async function serveStdio(services: Services): Promise<void> {
  const calls = new Set<Promise<unknown>>();
  const ended = once(process.stdin, "end");
  const unheard = once(process.stdout, "error");
  // What start-up has left would otherwise stay for as long as the client is idle.
  const tidying = setTimeout(shrinkHeap, SETTLED_AFTER_MS).unref();
  const track = (call: Promise<unknown>): void => {
    clearTimeout(tidying);
    calls.add(call);
    void call.finally(() => calls.delete(call));
  };
  await createServer(services, track).connect(new StdioServerTransport());
  await Promise.race([ended, unheard]);

  await sleep(0);
  await within(LIMITS.waitSeconds * 1000, Promise.race([Promise.all(calls).then(() => sleep(0)), unheard]));
  await new Promise((flushed) => process.stdout.write("", flushed));
}
