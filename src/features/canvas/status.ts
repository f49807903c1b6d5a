// Whether both halves of the canvas are in place: the node, and a tab.

import { VERSION } from "../../base/version.ts";
import { BridgeError, bridgeStatus, type Problem, versionFault } from "../../services/comfy/bridge.ts";
import type { Services } from "../../services/context.ts";

export interface BridgeReport {
  state: "ready" | Problem;
  /** One line, with the fix where there is one. */
  text: string;
  version?: string;
  tabs: string[];
}

/** Refuses only where ComfyUI itself cannot be reached. */
export async function describeBridge(services: Pick<Services, "comfy" | "settings">): Promise<BridgeReport> {
  const status = await bridgeStatus(services).catch((error: unknown) => {
    if (error instanceof BridgeError) return error;
    throw error;
  });
  if (status instanceof BridgeError) {
    const absent = status.problem === "no_node" && !services.comfy.http.isCloud;
    const text = absent ? "Canvas: no bridge node (`comfy-easel install-bridge` adds it)" : `Canvas: ${status.message}`;
    return { state: status.problem, text, tabs: [] };
  }
  const { version } = status;
  const tabs = status.tabs.map(({ name }) => name);
  const report = (state: BridgeReport["state"], text: string): BridgeReport => ({
    state,
    text: `Canvas: ${text}`,
    version,
    tabs,
  });
  if (version !== VERSION) return report("version", versionFault(version));
  if (status.tabs.some((tab) => tab.version !== VERSION))
    return report("version", "a browser tab still runs an earlier bridge. Reload it.");
  if (tabs.length === 0) return report("no_tab", "the bridge node is installed, but no browser tab is open");
  return report("ready", tabs.length > 1 ? `ready in tabs ${tabs.join(", ")} (last focused first)` : "ready");
}
