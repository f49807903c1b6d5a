import { randomBytes } from "node:crypto";
import { withLock } from "../base/lock.ts";
import { loadSettings } from "../base/settings.ts";
import { storeSettings } from "../base/settings-store.ts";
import { type HttpOptions, serveHttp } from "../mcp/http.ts";
import { withServices } from "./services.ts";

/** Servers that start together for the first time must agree on one token. */
function makeToken(file: string): Promise<string> {
  return withLock(`${file}.token`, async () => {
    const stored = loadSettings().COMFYUI_HTTP_TOKEN;
    if (stored) return stored;
    const token = randomBytes(32).toString("base64url");
    await storeSettings(file, { COMFYUI_HTTP_TOKEN: token });
    return token;
  });
}

/** Never returns: a signal ends the process. */
export async function serveOverHttp(options: HttpOptions): Promise<void> {
  const { COMFYUI_HTTP_TOKEN, file } = loadSettings();
  const token = COMFYUI_HTTP_TOKEN ?? (await makeToken(file));
  await withServices(async (services) => {
    const { url, isLocal } = await serveHttp(services, token, options);
    const place = process.env.COMFYUI_HTTP_TOKEN?.trim() ? "the environment" : file;
    if (!isLocal)
      console.error("Other machines can connect, unencrypted. Outside a network you trust, put TLS in front.");
    console.log(
      `Serving MCP on ${url}. Press Ctrl+C to stop.\nClients send "Authorization: Bearer <token>", with COMFYUI_HTTP_TOKEN from ${place}.`,
    );
    await new Promise(() => {});
  });
}
