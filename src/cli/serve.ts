import { serveStdio } from "../mcp/stdio.ts";
import { withServices } from "./services.ts";

export async function serve(): Promise<void> {
  await withServices(serveStdio);
  // A call that the client left unanswered may still be waiting on ComfyUI.
  process.exit();
}
