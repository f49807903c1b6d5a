// Favourite workflows' tools as they were last read, so that listing them never waits for ComfyUI.
import { sha256 } from "../../base/hash.ts";
import type { Services } from "../../services/context.ts";
import type { Listing } from "../listing.ts";
import { TOOL_PREFIX } from "../tool.ts";
import { toolNamesFor } from "./names.ts";

/** The arguments of `workflow_run` that each of these tools has too. */
export const SHARED_ARGUMENTS = ["overrides", "dry_run", "confirm", "timeout"];
const KIND = "workflow-tools";

export interface StoredTools {
  tools: { name: string; description: string; properties: Record<string, object> }[];
  problems: string[];
}

function idOf({ settings, comfy, workspace }: Services): string {
  return sha256([comfy.server.key, comfy.server.userId, workspace.root, settings.COMFYUI_WORKFLOW_TOOLS].join()).slice(
    0,
    32,
  );
}

export const describeRun = (ref: string): string => `Run the workflow ${ref}, save its outputs and show them.`;

/** Until they have been read once, those that are named one by one take `overrides` alone. */
export async function storedTools(services: Services): Promise<StoredTools> {
  const stored = await services.state.read<StoredTools>(KIND, idOf(services)).catch(() => undefined);
  const refs = (services.settings.COMFYUI_WORKFLOW_TOOLS ?? []).filter((entry) => !/[:/\\]$/.test(entry));
  const tools = toolNamesFor(refs).map((name, index) => ({
    name,
    description: describeRun(refs[index] ?? ""),
    properties: {},
  }));
  return stored ?? { tools, problems: [] };
}

export function storeTools(tools: StoredTools, services: Services): Promise<void> {
  return services.state.write(KIND, idOf(services), tools);
}

/** `run` is the listing of `workflow_run`. */
export async function favouriteListings(run: Listing, services: Services): Promise<Listing[]> {
  const shared = Object.fromEntries(SHARED_ARGUMENTS.map((name) => [name, run.inputSchema.properties?.[name] ?? {}]));
  return (await storedTools(services)).tools.map(({ name, description, properties }) => ({
    ...run,
    name: TOOL_PREFIX + name,
    description,
    inputSchema: { type: "object", properties: { ...properties, ...shared } },
  }));
}
