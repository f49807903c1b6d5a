import * as z from "zod";
import { stringifyJson } from "../../base/json.ts";
import { clip, lines, listSome, type PageRequest, pageOf } from "../../base/text.ts";
import { compareWorkflows } from "../../features/describe/compare.ts";
import { inspectWorkflow } from "../../features/describe/index.ts";
import { openWorkflow } from "../../features/library/open.ts";
import { missingModels, missingNodePacks, type Needs } from "../../features/needs/find.ts";
import { adviseOnMemory, modelsNamedIn } from "../../features/needs/memory.ts";
import type { Context, Reply } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import type { Problem } from "../../workflow/problem.ts";
import { pageArguments, workflowRef } from "../arguments.ts";
import { type Arguments, defineTool } from "../tool.ts";
import { describeEditor, editorSchema } from "../wording/canvas.ts";
import { costSchema, describeCost } from "../wording/cost.ts";
import { describeDifference } from "../wording/differences.ts";
import { describeInputs, inputsShape } from "../wording/inputs.ts";
import { describeMemory, memorySchema } from "../wording/memory.ts";
import { describeNeeds, needsSchema } from "../wording/needs.ts";
import { describeNotes } from "../wording/notes.ts";
import { describeOutline, outlineData, outlineSchema } from "../wording/outline.ts";

/** The summary of needs says these in fewer lines. */
const ABOUT_NEEDS: Problem["code"][] = ["missing_class", "missing_model", "missing_input_file"];
const PROMPT_SHOWN = 100_000;

const input = {
  workflow_ref: workflowRef
    .optional()
    .describe("As for a run. A picture from ComfyUI gives the prompt and seed that made it"),
  verbose: z.boolean().optional().describe("Every input, whole values and notes"),
  query: z.string().optional().describe("Only inputs with these words"),
  offset: pageArguments.offset,
  include_prompt: z.boolean().optional().describe("Add the API-format graph"),
  compare_to: workflowRef.optional().describe("List what changed since this other workflow_ref instead"),
};

const description = z.object({
  workflow_ref: z.string(),
  format: z.enum(["ui", "api"]),
  node_count: z.int(),
  outline: outlineSchema,
  runnable: z.boolean(),
  warnings: z.array(z.string()),
  needs: needsSchema.optional(),
  cost: costSchema,
  memory: memorySchema.optional(),
  editor: editorSchema.optional(),
  ...inputsShape,
  guide: z.string().optional(),
  notes: z.array(z.object({ title: z.string().optional(), text: z.string() })),
  prompt: z.record(z.string(), z.unknown()).optional(),
});

const comparison = z.object({
  workflow_ref: z.string(),
  compare_to: z.string(),
  difference_count: z.int(),
  differences: z.array(
    z.object({
      change: z.enum(["added", "removed", "changed"]),
      node: z.string(),
      old_node: z.string().optional(),
      class_type: z.string(),
      input: z.string().optional(),
      from: z.unknown().optional(),
      to: z.unknown().optional(),
    }),
  ),
});

export default defineTool({
  description:
    "A workflow's stages, groups, override keys and values, guide and notes, price, and what would fail or is missing.",
  effect: "reads",
  input,
  output: z.union([description, comparison]),
  async run(args, context) {
    const opened = await openWorkflow(args.workflow_ref, context);
    if (!args.compare_to) return describe(opened, args, context);
    return compare(await openWorkflow(args.compare_to, context), opened, args, context);
  },
});

async function describe(opened: Opened, args: Arguments<typeof input>, context: Context): Promise<Reply> {
  const { verbose = false, include_prompt, query, offset } = args;
  // A caller who searches or pages through the inputs has seen the rest.
  const isFirstLook = !query && !offset;
  const found = await inspectWorkflow(opened, { verbose, query, withNeeds: isFirstLook }, context);
  const { prompt, problems, warnings, needs, cost, outline } = found;
  const memory = isFirstLook ? await adviseOnMemory(needs?.models ?? modelsNamedIn(prompt), context) : undefined;
  const inputs = describeInputs(found.inputs, args);
  const notes = describeNotes(found, verbose);
  const lacks = needs && describeNeeds(needs, "Missing nodes, of a pack that the file does not name", outline.usedIn);
  const otherProblems = lacks && !verbose ? problems.filter(({ code }) => !ABOUT_NEEDS.includes(code)) : problems;
  const nodeCount = Object.keys(prompt).length;
  const state = problems.length ? "Would not run as it is" : "Runs now";
  return {
    text: lines(
      `${opened.ref}: ${nodeCount} nodes${outline.off ? ` on, ${outline.off} off` : ""}, ${opened.file.format} format. Cost: ${describeCost(cost)}. ${state}.`,
      !offset && describeOutline(outline, args),
      isFirstLook &&
        lines(
          opened.editor && describeEditor(opened.editor),
          lacks,
          needs && offerInstall(needs),
          describeMemory(memory),
          bullets(otherProblems, verbose ? 50 : 6),
          bullets(warnings, verbose ? 50 : 4),
        ),
      inputs.text,
      isFirstLook && notes.text,
      include_prompt && `API prompt: ${clip(stringifyJson(prompt), PROMPT_SHOWN)}`,
    ),
    data: {
      workflow_ref: opened.ref,
      format: opened.file.format,
      node_count: nodeCount,
      outline: outlineData(outline),
      runnable: problems.length === 0,
      warnings: [...problems, ...warnings].map(({ message }) => message),
      needs: lacks ? needs : undefined,
      cost,
      memory,
      editor: opened.editor,
      ...inputs.data,
      ...notes.data,
      ...(include_prompt && { prompt }),
    } satisfies z.infer<typeof description>,
  };
}

function offerInstall(needs: Needs): string | undefined {
  const fetchable = [
    missingNodePacks(needs).length + needs.unresolved.length > 0 && "the packs",
    missingModels(needs).length > 0 && "the models",
  ].filter(Boolean);
  return fetchable.length
    ? `comfyui_apply_manifest with dry_run looks up ${fetchable.join(" and ")} online, and plans their install.`
    : undefined;
}

function bullets(items: { message: string }[], max: number): string {
  const rows = items.map(({ message }) => `- ${clip(message, 400)}`);
  return listSome(rows, max, "\n");
}

async function compare(before: Opened, after: Opened, page: PageRequest, context: Context): Promise<Reply> {
  const found = await compareWorkflows(before, after, context);
  const { items, more } = pageOf(found, page, 40);
  return {
    text: found.length
      ? lines(`From ${before.ref} to ${after.ref} (muted counts as removed):`, ...items.map(describeDifference), more)
      : `${after.ref} runs the same as ${before.ref}. Layout, titles and notes are not compared.`,
    data: {
      workflow_ref: after.ref,
      compare_to: before.ref,
      difference_count: found.length,
      differences: items,
    } satisfies z.infer<typeof comparison>,
  };
}
