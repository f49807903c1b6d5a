// What a run would send and cost, in few enough bytes to read.

import * as z from "zod";
import { formatBytes, lines, listSome, quote } from "../../base/text.ts";
import { listProblems } from "../../features/runs/check.ts";
import { chosenWorkflow, type RunPlan } from "../../features/runs/plan.ts";
import type { DryRun } from "../../features/runs/run.ts";
import type { Reply } from "../../services/context.ts";
import { isLink, type PromptNode } from "../../workflow/prompt.ts";
import { feedingOutputs } from "../../workflow/validate/index.ts";
import { unwrap } from "../../workflow/validate/values.ts";
import { costSchema, describeCost } from "./cost.ts";
import { describeValues, valuesShape } from "./run-values.ts";

export const dryRunData = z.object({
  status: z.literal("dry_run"),
  workflow_ref: z.string(),
  runs: z.number(),
  ...valuesShape,
  cost: costSchema,
  problems: z.array(z.object({ code: z.string(), message: z.string() })),
  prompt: z.record(z.string(), z.unknown()),
});

const REPLY_BYTES = 2_600;
/** However much else there is to say. */
const LEAST_GRAPH_BYTES = 1_000;
const LISTED_PROBLEMS = 4;

/** A stranger's name goes unquoted only while it is a plain word. */
const word = (name: string): string => (/^[\w.:-]{1,60}$/.test(name) ? name : quote(name, 60));

function describeNode(id: string, { class_type, inputs }: PromptNode): string {
  const parts = Object.entries(inputs).map(([name, value]) =>
    isLink(value)
      ? `${word(name)}<${word(value[0])}${value[1] ? `#${value[1]}` : ""}`
      : `${word(name)}=${quote(unwrap(value), 80)}`,
  );
  return [word(id), word(class_type), ...parts].join(" ");
}

/** Where not all nodes fit, those that an override changed come first, and those that are only wiring last. */
function describePrompt({ jobs: [{ prompt, applied, missingTypes }], catalogue }: RunPlan, room: number): string {
  const running = missingTypes.length ? undefined : feedingOutputs(prompt, catalogue);
  const changed = new Set(applied.flatMap(({ targets }) => targets.map((target) => target.split(".")[0])));
  const asked = new Set(applied.map(({ value }) => value).filter((value) => typeof value === "string"));
  const nodes = Object.entries(prompt)
    .filter(([id]) => running?.has(id) ?? true)
    .map(([id, node]) => {
      const values = Object.values(node.inputs).filter((value) => !isLink(value));
      const isChanged = changed.has(id) || values.some((value) => asked.has(value as string));
      return { line: describeNode(id, node), rank: isChanged ? 0 : values.length ? 1 : 2 };
    });
  let left = room;
  const fitting = new Set<object>();
  for (const node of nodes.toSorted((a, b) => a.rank - b.rank)) {
    left -= Buffer.byteLength(node.line) + 1;
    if (left >= 0) fitting.add(node);
  }
  const rest = nodes.length - fitting.size;
  return lines(
    ...nodes.filter((node) => fitting.has(node)).map(({ line }) => line),
    rest && `and ${rest} more nodes; comfyui_save_workflow writes all to a file.`,
  );
}

export function describeDryRun({ plan, cost, problems }: DryRun): Reply {
  const { jobs, grid, inputs, opened } = plan;
  const [{ prompt, applied, seeds }] = jobs;
  const uploads = [...inputs.files].map(({ name, content }) => `${quote(name)} (${formatBytes(content.size)})`);
  const summary = lines(
    `Dry run; nothing was queued. Cost${grid ? ` of ${jobs.length} runs` : ""}: ${describeCost(cost)}.`,
    chosenWorkflow(plan),
    describeValues(plan),
    uploads.length && `Would upload ${listSome(uploads, 5)}`,
    problems.length && `A run would be refused:\n${listProblems(problems, LISTED_PROBLEMS)}`,
    `Would send${grid ? " first" : ""} (a<4#1 links a to node 4, output 1):`,
  );
  return {
    text: lines(summary, describePrompt(plan, Math.max(LEAST_GRAPH_BYTES, REPLY_BYTES - Buffer.byteLength(summary)))),
    data: { status: "dry_run", workflow_ref: opened.ref, runs: jobs.length, applied, seeds, cost, problems, prompt },
  };
}
