// Which tools have to do with the gallery's page, and what the page is told of their replies. It loads no tool.
import { OUTCOME, type Outcome } from "../../features/gallery/facts.ts";
import type { Reply } from "../../services/context.ts";
import type { Listing } from "../listing.ts";
import { TOOL_PREFIX } from "../tool.ts";

export const PAGE_URI = "ui://comfy-easel/gallery.html";
export const PAGE_TYPE = "text/html;profile=mcp-app";

const named = (...names: string[]): string[] => names.map((name) => TOOL_PREFIX + name);

/** Written out, so that listing it loads nothing. */
export const PAGE_TOOL: Listing = {
  name: `${TOOL_PREFIX}gallery`,
  description: "For the gallery's page alone.",
  inputSchema: { type: "object", properties: { action: { type: "string" }, with: { type: "object" } } },
  annotations: { destructiveHint: false, openWorldHint: false },
};

const SHOWN_TOOLS = named("workflow_run", "wait_for_workflow", "show_output");

/** Whether the page is shown under this tool's calls, as it is under a favourite workflow's. */
export const isShownUnder = (name: string): boolean =>
  SHOWN_TOOLS.includes(name) || name.startsWith(`${TOOL_PREFIX}run_`);

/** What its buttons call. */
export const CALLED_TOOLS = [PAGE_TOOL.name, ...named("workflow_run", "interrupt_workflow", "canvas")];

/** The fields that a result gets besides its content. The page's own tool answers with data alone. */
export function fieldsForPage(name: string, reply: Reply): object {
  if (!isShownUnder(name) && !CALLED_TOOLS.includes(name)) return {};
  const { data } = reply;
  const { prompt_id: id, code, plan, token } = (data ?? {}) as Outcome & { prompt_id?: string };
  const outcome: Outcome = { id, code, token, plan: code === "needs_consent" ? plan : undefined };
  return { _meta: { [OUTCOME]: outcome }, ...(name === PAGE_TOOL.name && { structuredContent: data }) };
}
