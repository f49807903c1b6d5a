// What `mock --frontend DIR` adds to the mock.

import { loadSettings } from "../base/settings.ts";
import { ensureToken } from "../features/canvas/install.ts";
import { bridgePlugin } from "../mock/bridge.ts";
import { frontendPlugin } from "../mock/frontend.ts";
import type { Plugin } from "../mock/options.ts";

/** The bridge takes this user's own token, so that their MCP server reaches it with no more set-up. */
export async function editorPlugins(folder: string): Promise<Plugin[]> {
  const frontend = await frontendPlugin(folder);
  return [await bridgePlugin({ token: await ensureToken(loadSettings()) }), frontend];
}
