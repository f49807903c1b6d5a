import { Refusal } from "../base/errors.ts";
import type { HttpOptions } from "../mcp/http.ts";
import { serveStdio } from "../mcp/stdio.ts";
import { withServices } from "./services.ts";

export async function serve({ http, ...options }: HttpOptions & { http?: boolean } = {}): Promise<void> {
  if (http) return (await import("./serve-http.ts")).serveOverHttp(options);
  if (Object.keys(options).length)
    throw new Refusal("invalid_argument", "--port, --host, --allow-host and --allow-origin need --http.");
  await withServices(serveStdio);
  // A call that the client left unanswered may still be waiting on ComfyUI.
  process.exit();
}
