// get_workflow: what can be set in a workflow, whether it would run, and what it costs.

import { stringifyJson } from "../../base/json.ts";
import { clip, lines, listSome, type PageRequest, pageOf } from "../../base/text.ts";
import type { Context, Reply } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import { prepare } from "../../workflow/parameters/index.ts";
import type { ProblemCode } from "../../workflow/problem.ts";
import { costOf, describeCost } from "../cost/index.ts";
import { withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";
import { summarizeNeeds } from "../needs/index.ts";
import { describeDifference, differences, savedPrompt } from "./compare.ts";
import { describeInputs, type InputsRequest } from "./inputs.ts";
import { describeWritings, notesOf } from "./notes.ts";

export interface DescribeRequest extends InputsRequest {
  workflow_ref?: string;
  include_prompt?: boolean;
  compare_to?: string;
}

const ABSENCES: ProblemCode[] = ["missing_class", "missing_model", "missing_input_file"];
const PROMPT_SHOWN = 100_000;

export async function getWorkflow(request: DescribeRequest, context: Context): Promise<Reply> {
  const opened = await openWorkflow(request.workflow_ref, context);
  if (!request.compare_to) return describe(opened, request, context);
  return compare(opened, await openWorkflow(request.compare_to, context), request, context);
}

async function describe(opened: Opened, request: DescribeRequest, context: Context): Promise<Reply> {
  const { verbose = false, include_prompt, query, offset } = request;
  const [{ loaded, prompt, problems, notes }, guide] = await Promise.all([
    withLoaded(
      { ...opened, file: opened.runnable ?? opened.file },
      context,
      async (loaded) => ({
        loaded,
        ...(await prepare(loaded.document, loaded.catalogue, { overrides: {}, seeds: "keep" })),
      }),
      (result) => result.problems.length > 0,
    ),
    opened.guide?.(),
  ]);
  // A caller who searches or pages through the inputs has seen the rest.
  const whole = !query && !offset;
  const [cost, needs] = await Promise.all([
    costOf([prompt], loaded.catalogue),
    whole && problems.length ? summarizeNeeds(loaded, context, opened.ref) : undefined,
  ]);
  const inputs = describeInputs(loaded, request);
  const writings = describeWritings({ guide, notes: notesOf(loaded.document) }, verbose);
  const faults = problems.map(({ message }) => message);
  const remarks = notes.map(({ message }) => message);
  const nodeCount = Object.keys(prompt).length;
  const state = faults.length ? "Would not run as it is" : "Runs now";
  // The summary of needs says in a few lines what is absent.
  const unsaid =
    needs && !verbose ? problems.flatMap(({ code, message }) => (ABSENCES.includes(code) ? [] : message)) : faults;
  return {
    text: lines(
      `${opened.ref}: ${nodeCount} nodes, ${opened.file.format} format. Cost: ${describeCost(cost)}. ${state}.`,
      whole &&
        lines(
          ...(opened.notes ?? []),
          needs?.text,
          bullets(unsaid, verbose ? 50 : 6),
          bullets(remarks, verbose ? 50 : 4),
        ),
      inputs.text,
      whole && writings.text,
      include_prompt && `API prompt: ${clip(stringifyJson(prompt), PROMPT_SHOWN)}`,
    ),
    data: {
      workflow_ref: opened.ref,
      format: opened.file.format,
      node_count: nodeCount,
      runnable: faults.length === 0,
      warnings: [...faults, ...remarks],
      needs: needs?.data,
      cost,
      ...inputs.data,
      ...writings.data,
      ...(include_prompt && { prompt }),
    },
  };
}

function bullets(items: string[], max: number): string {
  return listSome(
    items.map((item) => `- ${clip(item, 400)}`),
    max,
    "\n",
  );
}

async function compare(opened: Opened, other: Opened, page: PageRequest, context: Context): Promise<Reply> {
  const read = (each: Opened) => withLoaded(each, context, savedPrompt, () => false);
  const found = differences(...(await Promise.all([read(other), read(opened)])));
  const { items, more } = pageOf(found, page, 40);
  return {
    text: found.length
      ? lines(`From ${other.ref} to ${opened.ref} (muted counts as removed):`, ...items.map(describeDifference), more)
      : `${opened.ref} runs the same as ${other.ref}. Layout, titles and notes are not compared.`,
    data: { workflow_ref: opened.ref, compare_to: other.ref, difference_count: found.length, differences: items },
  };
}
