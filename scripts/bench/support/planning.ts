// For benchmarks that plan runs in their own process.
import { delimiter } from "node:path";
import { loadSettings } from "../../../src/base/settings.ts";
import type { Context } from "../../../src/services/context.ts";
import { openServices } from "../../../src/tools/services.ts";
import { freshHome } from "./stage.ts";

/** The files in EASEL_WORKFLOWS, separated as in PATH. */
export const WORKFLOWS = process.env.EASEL_WORKFLOWS?.split(delimiter).filter(Boolean) ?? [];

/** As a new user, of whom nothing is remembered. */
export async function withContext<T>(url: string, work: (context: Context) => Promise<T>): Promise<T> {
  const { HOME: home } = freshHome();
  const env = { COMFYUI_SERVER_URL: url, COMFYUI_STATE_DIR: home, COMFYUI_CONFIG_DIR: home, MCP_WORKSPACE_DIR: home };
  const services = await openServices(loadSettings(env));
  const caller = { signal: new AbortController().signal, oneShot: true, progress() {} };
  return work({ ...services, ...caller, approve: async () => "unreachable" }).finally(() => services.close());
}
