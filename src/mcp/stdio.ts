import { once } from "node:events";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { Services } from "../context.ts";
import { createServer } from "./server.ts";

/** Serves until the client closes our input. */
export async function serveStdio(services: Services): Promise<void> {
  const ended = once(process.stdin, "end");
  await createServer(services).connect(new StdioServerTransport());
  await ended;
}
