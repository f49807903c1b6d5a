// From a `workflow_ref` to the workflow that it names. Nothing is cached: what runs is what is there now.

import { lazily } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import type { Context } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";

const byName = lazily(() => import("./sources/named.ts"));

export async function openWorkflow(given: string | undefined, context: Context): Promise<Opened> {
  const opened = await open(given, context);
  // An open editor is read again when it queues the job.
  if (!opened.queue) context.hasRead?.();
  return opened;
}

async function open(given: string | undefined, context: Context): Promise<Opened> {
  const ref = given?.trim() || context.settings.COMFYUI_DEFAULT_WORKFLOW;
  if (!ref) {
    throw new Refusal(
      "invalid_argument",
      'Give a workflow_ref, such as "auto:text-to-image" or one from comfyui_discover_workflows, or set COMFYUI_DEFAULT_WORKFLOW.',
    );
  }
  if (ref.startsWith("{"))
    throw new Refusal(
      "invalid_argument",
      "workflow_ref takes a reference, not a graph. Save the JSON to a file, as comfyui_save_workflow does with graph, and give its path.",
    );
  const [, scheme = "", name = ""] = /^(\w+):\s*(.*)$/s.exec(ref) ?? [];
  const kind = scheme.toLowerCase();
  const source = Object.hasOwn(context.references, kind) && context.references[kind];
  return source ? (await source()).open(name, context) : (await byName()).open(ref, context);
}
