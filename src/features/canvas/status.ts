// Whether both halves of the canvas are in place: the node, and a tab.
import { BRIDGE_VERSION } from "../../bridge/files.ts";
import { BridgeError, bridgeStatus, type Problem } from "../../services/comfy/bridge.ts";
import type { Services } from "../../services/context.ts";

export interface BridgeCheck {
  state: "ready" | Problem;
  /** The node's, if it answered. Where that is ours and `state` is `version`, a tab runs an older script. */
  version?: string;
  /** The last focused first. */
  tabs: string[];
  /** Why the node did not answer. Unset where it is simply not installed, as it is optional. */
  error?: string;
}

/** Refuses only where ComfyUI itself cannot be reached. */
export async function checkBridge(services: Pick<Services, "comfy" | "settings">): Promise<BridgeCheck> {
  try {
    const { version, tabs } = await bridgeStatus(services);
    const isCurrent = version === BRIDGE_VERSION && tabs.every((tab) => tab.version === version);
    const state = !isCurrent ? "version" : tabs.length ? "ready" : "no_tab";
    return { state, version, tabs: tabs.map(({ name }) => name) };
  } catch (error) {
    if (!(error instanceof BridgeError)) throw error;
    const isAbsent = error.problem === "no_node" && services.comfy.server.dialect === "comfyui";
    return { state: error.problem, tabs: [], error: isAbsent ? undefined : error.message };
  }
}
