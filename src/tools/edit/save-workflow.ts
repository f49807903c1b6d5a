import * as z from "zod";
import { lines, listSome, quote } from "../../base/text.ts";
import { findInputs } from "../../features/describe/inputs.ts";
import { cloneWorkflow } from "../../features/editing/clone.ts";
import { jsonArguments, map, overrideArguments, overridesOf, workflowRef } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { describeInputs, inputsShape } from "../wording/inputs.ts";

const output = z.object({
  workflow_ref: z.string(),
  format: z.enum(["api", "ui"]),
  applied: z.array(z.object({ key: z.string(), value: z.unknown(), targets: z.array(z.string()) })),
  ...inputsShape,
});

export default defineTool({
  description: "Save a copy of a workflow, with overrides, as a file here or in the server's library.",
  effect: "changes",
  input: {
    workflow_ref: workflowRef.optional(),
    graph: map.optional().describe("Or pasted JSON"),
    ...jsonArguments,
    ...overrideArguments,
    output_file_name: z.string().min(1).optional().describe("A file name or server:<name>"),
    format: z.enum(["api", "ui"]).optional().describe("ui keeps the layout. Default: api here, ui on the server"),
    overwrite: z.boolean().optional(),
    verbose: z.boolean().optional(),
  },
  output,
  async run({ verbose, ...args }, context) {
    const request = { ...args, overrides: overridesOf(args) };
    const { ref, format, applied, notes, frozen, saved } = await cloneWorkflow(request, context);
    const inputs = describeInputs(findInputs(saved, { verbose }), { verbose });
    return {
      text: lines(
        `Saved ${ref} (${format === "api" ? "API" : "editor"} format)`,
        applied.length && `Set: ${listSome(applied.map(({ key, value }) => `${key}=${quote(value, 40)}`))}`,
        ...notes.map(({ message }) => message),
        frozen.length && `API format fixes ${listSome(frozen, 5)} at one value; format "ui" lets it vary.`,
        inputs.text,
      ),
      data: { workflow_ref: ref, format, applied, ...inputs.data } satisfies z.infer<typeof output>,
    };
  },
});
