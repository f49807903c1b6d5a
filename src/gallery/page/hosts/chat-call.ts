// From the call that the page is shown under to the screen that goes with it.
import { ask, outcomeOf, pause } from "../server.ts";
import { reply, route } from "../store.ts";
import type { Route, ToolResult } from "./host.ts";

type Arguments = Partial<
  Record<"prompt_id" | "query" | "compare_to" | "path" | "filename" | "crop" | "frames", string>
>;

const FIND_EVERY_MS = 300;
let args: Arguments = {};

/** By the time that an old chat is opened again, `last` is another run. */
const givenId = (): string | undefined => (/^last$/i.test(args.prompt_id ?? "") ? undefined : args.prompt_id);

/** Undefined where the reply itself is all that there is to show. */
function routeOf(id: string | undefined): Route | undefined {
  const { query, compare_to, path, filename, crop, frames } = args;
  if (query) return { q: query.replace(/\s*cursor: ?\S+/i, "") };
  if (path || filename || crop || frames || /[./\\]/.test(compare_to ?? "")) return undefined;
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
    if (args.prompt_id || args.query) route.set(routeOf(givenId()));
    else findWork().catch(() => {});
  },
  "ui/notifications/tool-result"(result: ToolResult): void {
    const { id } = outcomeOf(result);
    if (id && !route.value) route.set(routeOf(id));
    reply.set(result);
  },
  "ui/notifications/tool-cancelled"(): void {
    reply.set({ content: [{ type: "text", text: "The call was cancelled." }] });
  },
};
