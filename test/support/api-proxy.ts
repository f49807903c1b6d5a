// Comfy Org's own comfy-api-proxy, which serves API v2 in front of a ComfyUI.
import { describeIf } from "./needs.ts";
import { until } from "./until.ts";

const PROGRAM = Bun.which("comfy-api-proxy");

export const PROXY_TOKEN = "proxy-token-3f9a1c7e";

export const describeProxy = describeIf(PROGRAM, "comfy-api-proxy");

/** The caller closes it. */
export async function startProxy(comfyUrl) {
  const probe = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  const { origin, port } = probe.url;
  await probe.stop(true);
  const flags = ["--comfyui", comfyUrl, "--host", "127.0.0.1", "--port", port, "--token", PROXY_TOKEN];
  const child = Bun.spawn([PROGRAM, "run", ...flags], { stdout: "ignore", stderr: "ignore" });
  const close = () => {
    child.kill("SIGKILL");
    return child.exited;
  };
  await until(() => fetch(`${origin}/api/v2/health`).catch(() => undefined)).catch(async (error) => {
    await close();
    throw error;
  });
  return { url: `${origin}/api/v2`, close };
}
