// A tool is plain data, so that listing, filtering, `call` and the reference in the docs share one source.
import type * as z from "zod";
import type { Proposed } from "../services/consent/proposal.ts";
import type { Context, Reply } from "../services/context.ts";

export const TOOL_PREFIX = "comfyui_";

/** The arguments of a call, as the tool's schema gives them. */
export type Arguments<Shape extends z.ZodRawShape> = z.infer<z.ZodObject<Shape>>;

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  description: string;
  /** `reads` changes nothing; `adds` makes new things; `changes` may replace or stop what exists. */
  effect: "reads" | "adds" | "changes";
  /** It may talk to services other than the user's ComfyUI. */
  reachesInternet?: boolean;
  input: Shape;
  /** The shape of a reply's `data`, for the reference. The tests hold every reply to it. */
  output?: z.ZodType;
  /** Calls a feature, and words the facts that it returns. What needs consent is returned as a proposal. */
  run(args: Arguments<Shape>, context: Context): Promise<Proposed<Reply>>;
}

export function defineTool<Shape extends z.ZodRawShape>(tool: Tool<Shape>): Tool {
  return tool as unknown as Tool;
}
