// What the editing tools share.
import * as z from "zod";
import { editWorkflow } from "../../features/editing/edit.ts";
import type { Context, Reply } from "../../services/context.ts";
import type { Operation } from "../../workflow/edit/operations.ts";
import { workflowRef } from "../arguments.ts";
import type { Arguments } from "../tool.ts";
import { wordEdited } from "../wording/edits.ts";

export const nodeName = z.string().min(1);

export const editArguments = {
  workflow_ref: workflowRef,
  save_as: z.string().min(1).optional().describe("Edit a copy: a file name or server:<name>"),
  overwrite: z.boolean().optional(),
};

/** The handler of a tool that is one operation, whose fields are the tool's other arguments. */
export function shortFormOf(op: Operation["op"]) {
  return async (
    { workflow_ref, save_as, overwrite, ...fields }: Arguments<typeof editArguments> & Omit<Operation, "op">,
    context: Context,
  ): Promise<Reply> =>
    wordEdited(await editWorkflow({ workflow_ref, save_as, overwrite }, [{ op, ...fields }], context));
}
