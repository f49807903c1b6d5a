import type { ConsentChannel } from "./decide.ts";

/** The MCP client's own prompt, or the terminal's. */
export const channel: ConsentChannel = { ask: (plan, _key, context) => context.approve(plan) };
