import type { Context, Reply } from "../../services/context.ts";
import { awaitResult, waitOptionsOf } from "./report.ts";
import { isSweepId } from "./sweep/record.ts";
import { awaitSweep } from "./sweep/report.ts";

export function waitFor(
  args: { prompt_id: string; timeout?: number; max_images?: number },
  context: Context,
): Promise<Reply> {
  return (isSweepId(args.prompt_id) ? awaitSweep : awaitResult)(args.prompt_id, waitOptionsOf(args), context);
}
