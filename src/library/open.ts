// From a `workflow_ref` to the workflow that it names. Nothing is cached: what runs is what is there now.
import type { Context } from "../context.ts";
import { Refusal } from "../errors.ts";
import type { Opened } from "./opened.ts";

interface SourceModule {
  open(name: string, context: Context): Promise<Opened>;
}

const SOURCES = new Map<string, () => Promise<SourceModule>>([
  ["server", () => import("./sources/server.ts")],
  ["template", () => import("./sources/template.ts")],
  ["run", () => import("../runs/source.ts")],
  ["pack", () => import("./sources/pack.ts")],
  ["canvas", () => import("../canvas/source.ts")],
  ["auto", () => import("./sources/auto.ts")],
]);

export async function openWorkflow(given: string | undefined, context: Context): Promise<Opened> {
  const ref = given?.trim() || context.settings.COMFYUI_DEFAULT_WORKFLOW;
  if (!ref) {
    throw new Refusal(
      'Give a workflow_ref, such as "auto:text-to-image" or one from comfyui_discover_workflows, or set COMFYUI_DEFAULT_WORKFLOW.',
    );
  }
  if (ref.startsWith("{"))
    throw new Refusal("workflow_ref takes a reference, not a graph. Save the JSON to a file and give its path.");
  const [, scheme = "", name = ""] = /^(\w+):\s*(.*)$/s.exec(ref) ?? [];
  const source = SOURCES.get(scheme.toLowerCase());
  return source ? (await source()).open(name, context) : (await import("./sources/named.ts")).open(ref, context);
}
