// A tool is plain data, so that listing, filtering, `call` and the reference in the docs share one source.
import type * as z from "zod";
import type { Context, Reply } from "../context.ts";

export const TOOL_PREFIX = "comfyui_";
export const GROUPS = ["core", "edit", "canvas", "provision", "install"] as const;

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  /** Without the prefix. */
  name: string;
  group: (typeof GROUPS)[number];
  description: string;
  /** `reads` changes nothing; `adds` makes new things; `changes` may replace or stop what exists. */
  effect: "reads" | "adds" | "changes";
  /** It may talk to services other than the user's ComfyUI. */
  reachesInternet?: boolean;
  input: Shape;
  /** Imports its implementation, so that start-up pays for the schema alone. */
  run(args: z.infer<z.ZodObject<Shape>>, context: Context): Promise<Reply>;
}

export function defineTool<Shape extends z.ZodRawShape>(tool: Tool<Shape>): Tool {
  return tool as unknown as Tool;
}
