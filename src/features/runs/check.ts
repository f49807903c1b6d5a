// What must hold before anything is uploaded or queued. A new check is one more entry in `CHECKS`.
import { Refusal } from "../../base/errors.ts";
import { wasMasked } from "../../base/secrets.ts";
import { lines, listSome, quote } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import type { Problem } from "../../workflow/problem.ts";
import { feedingOutputs, nameNode } from "../../workflow/validate/graph.ts";
import { waitingNodes } from "./editor/waiting.ts";
import { chosenWorkflow, type PlannedJob, type RunPlan } from "./plan.ts";

type Check = (job: PlannedJob, plan: RunPlan, context: Context) => Problem[];

/** A check of each text that a node which runs would be given. */
function ofTexts(faultOf: (input: string, text: string, context: Context) => string | false): Check {
  return ({ prompt }, { catalogue }, context) =>
    Object.entries(prompt).flatMap(([node, promptNode]) =>
      Object.entries(promptNode.inputs).flatMap(([input, value]): Problem[] => {
        const fault = typeof value === "string" && faultOf(input, value, context);
        if (!fault || !feedingOutputs(prompt, catalogue).has(node)) return [];
        return [{ code: "invalid_value", node, input, message: `${nameNode(node, promptNode)}: ${input} ${fault}` }];
      }),
    );
}

const CHECKS: Check[] = [
  (job) => job.problems,
  ({ prompt }, { opened, catalogue }) => (opened.queue ? [] : waitingNodes(prompt, catalogue)),
  ofTexts(
    (input, text, { settings }) =>
      input === "filename_prefix" &&
      /\.\.[^/\\]*$/.test(text) &&
      !settings.COMFYUI_DISABLE_WORKSPACE_SAVE &&
      `is ${quote(text)}, and ComfyUI hands out no file with ".." in its name. Choose another.`,
  ),
  ofTexts((_input, text) => wasMasked(text) && "held a secret, which is not recorded. Give it in overrides."),
];

/** Of all the jobs, each once. */
export function problemsOf(plan: RunPlan, context: Context): Problem[] {
  const problems = plan.jobs.flatMap((job) => CHECKS.flatMap((check) => check(job, plan, context)));
  return [...new Map(problems.map((problem) => [problem.message, problem])).values()];
}

export function listProblems(problems: Problem[], max = 10): string {
  return listSome(
    problems.map(({ message }) => `- ${message}`),
    max,
    "\n",
  );
}

export function refuseProblems(plan: RunPlan, context: Context): void {
  const problems = problemsOf(plan, context);
  if (problems.length === 0) return;
  const code = problems.some(({ node }) => node === undefined) ? "invalid_argument" : "invalid_workflow";
  throw new Refusal(code, lines("Nothing was queued.", chosenWorkflow(plan), listProblems(problems)));
}
