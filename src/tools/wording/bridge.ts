// The state of the canvas bridge in one line, with the fix where there is one.
import { BRIDGE_VERSION } from "../../bridge/files.ts";
import type { BridgeCheck } from "../../features/canvas/status.ts";
import { versionFault } from "../../services/comfy/bridge.ts";

export function describeBridge(check: BridgeCheck): string {
  return `Canvas: ${check.error ?? describeState(check)}`;
}

function describeState({ state, version = "", tabs }: BridgeCheck): string {
  if (state === "no_node") return "no bridge node (`comfy-easel install-bridge` adds it)";
  if (version !== BRIDGE_VERSION) return versionFault(version);
  if (state === "version") return "a browser tab still runs an earlier bridge. Reload it.";
  if (state === "no_tab") return "the bridge node is installed, but no browser tab is open";
  return tabs.length > 1 ? `ready in tabs ${tabs.join(", ")} (last focused first)` : "ready";
}
