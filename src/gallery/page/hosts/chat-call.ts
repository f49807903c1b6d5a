// From the call that the page is shown under to the screen that goes with it.
import { ask, outcomeOf, pause } from "../server.ts";
import { reply, route } from "../store.ts";
import type { Route, ToolResult } from "./host.ts";

type Arguments = Partial<Record<"prompt_id" | "query" | "compare_to" | "path" | "crop" | "frames" | "dry_run", string>>;

const FIND_EVERY_MS = 300;
let args: Arguments = {};

/** Undefined where the reply itself is all that there is to show. */
function routeOf(id = args.prompt_id): Route | undefined {
  const { query, compare_to, path, crop, frames } = args;
  if (query) return { q: query.replace(/\s*cursor: ?\S+/i, "") };
  if (path || crop || frames || /[./\\]/.test(compare_to ?? "")) return undefined;
  return id ? { id, vs: compare_to } : undefined;
}

/** No message tells the page how a call is going, so it asks what the call has started. */
async function findWork(): Promise<void> {
  while (!reply.value && !route.value) {
    const { id } = await ask("find", { call: args });
    if (id && !reply.value) route.set({ id });
    await pause(FIND_EVERY_MS);
  }
}

export const callHandlers = {
  "ui/notifications/tool-input"({ arguments: given = {} }: { arguments?: Arguments }): void {
    args = given;
    // By the time that an old chat is opened again, `last` is another run.
    if (/^last$/i.test(args.prompt_id ?? "")) return;
    if (args.prompt_id || args.query) route.set(routeOf());
    else findWork().catch(() => {});
  },
  "ui/notifications/tool-result"(result: ToolResult): void {
    const { id } = outcomeOf(result);
    if (!route.value && (id || !result.isError)) route.set(routeOf(id));
    reply.set(result);
  },
  "ui/notifications/tool-cancelled"(): void {
    reply.set({ content: [{ type: "text", text: "The call was cancelled." }] });
  },
};
