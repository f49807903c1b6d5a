// A ComfyUI that needs no GPU, Python or network. docs/mock.md describes it.
import { listen } from "../base/runtime/serve.ts";
import { createApp } from "./app.ts";
import { furnish } from "./furnish.ts";
import type { MockOptions } from "./options.ts";
import { type Storage, startStorage } from "./routes/cloud.ts";
import { Server } from "./server.ts";

export type { Faults, HttpFault, MockOptions, Plugin } from "./options.ts";
export type { Server } from "./server.ts";

export interface Mock extends Server {
  /** With the path prefix, without a trailing slash. */
  url: string;
  /** The second origin that Comfy Cloud's `/view` redirects to. */
  storage?: Storage;
  close(): Promise<void>;
}

export async function startMock(options: MockOptions = {}): Promise<Mock> {
  const server = new Server(options);
  await furnish(server);
  const storage = options.cloud && (await startStorage());
  const listener = await listen(createApp(server, storage).fetch, options.host, options.port);
  server.log("Starting server");
  return Object.assign(server, {
    url: listener.url + (options.prefix ?? ""),
    storage,
    async close(): Promise<void> {
      server.queue.stop();
      await Promise.all([listener.close(), storage?.close()]);
    },
  });
}
