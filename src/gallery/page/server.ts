// Calls to the server, through whichever host shows the page.
import { type Actions, OUTCOME, type Outcome } from "../../features/gallery/facts.ts";
import type { Host, ToolResult } from "./hosts/host.ts";
import { toast } from "./store.ts";

export let host: Host;

export function setHost(chosen: Host): void {
  host = chosen;
}

export const pause = (ms: number): Promise<void> => new Promise((done) => setTimeout(done, ms));
export const outcomeOf = ({ _meta }: ToolResult): Outcome => _meta?.[OUTCOME] ?? {};
export const textOf = ({ content }: ToolResult): string => content?.find(({ text }) => text)?.text ?? "";
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Throws the reply's text if the tool refuses. */
export async function callTool(name: string, args: object): Promise<ToolResult> {
  const result = await host.callTool(`comfyui_${name}`, args);
  if (result.isError) throw new Error(textOf(result));
  return result;
}

export async function ask<Name extends keyof Actions>(action: Name, args: Actions[Name][0]): Promise<Actions[Name][1]> {
  return (await callTool("gallery", { action, with: args })).structuredContent as Actions[Name][1];
}

export const note = (deed: string): void => host.note(`In the gallery, the user ${deed}`);

/** Does a button's work, and says how it went. */
export async function announce(work: () => Promise<string | undefined>): Promise<void> {
  try {
    const text = await work();
    if (text) toast.set({ text });
  } catch (error) {
    toast.set({ text: messageOf(error), isError: true });
  }
}
