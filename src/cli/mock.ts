import { startMock } from "../mock/index.ts";

export interface MockCommandOptions {
  port?: number;
  host?: string;
  objectInfo?: string;
  templates?: string;
  frontend?: string;
}

const COMFYUI_PORT = 8188;
/** Slow enough that a person sees progress. */
const STEP_MS = 25;

/** Returns once the mock listens; it then keeps the process alive. */
export async function mock({ port = COMFYUI_PORT, frontend, ...options }: MockCommandOptions): Promise<void> {
  const plugins = frontend ? await (await import("./mock-bridge.ts")).editorPlugins(frontend) : [];
  const { url } = await startMock({ ...options, port, plugins, faults: { stepMs: STEP_MS } });
  console.log(`A mock ComfyUI is listening on ${url}. Press Ctrl+C to stop it.`);
}
