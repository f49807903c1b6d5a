// From a reference and overrides to the checked prompts of a run or a sweep. Nothing is sent to the server here.

import { lines, listSome, quote } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import { ADDED_CLASSES, type Prepared, prepare } from "../../workflow/parameters/index.ts";
import type { Problem } from "../../workflow/problem.ts";
import { withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";
import { Inputs } from "./inputs.ts";
import { type Grid, gridOf } from "./sweep/grid.ts";

export interface PlanRequest {
  workflow_ref?: string;
  overrides: Record<string, unknown>;
  sweep?: Record<string, unknown>;
}

export interface PlannedJob extends Prepared {
  /** The swept values of this job. */
  values: Record<string, unknown>;
  /** Inputs that the page will fill in. */
  fromPage: Problem[];
}

export interface RunPlan {
  request: PlanRequest;
  opened: Opened;
  catalogue: Catalogue;
  grid?: Grid;
  jobs: [PlannedJob, ...PlannedJob[]];
  inputs: Inputs;
  /** The jobs again, for when an upload was given another name than planned. */
  again(): Promise<RunPlan["jobs"]>;
}

export async function planRun(request: PlanRequest, context: Context): Promise<RunPlan> {
  const { overrides, sweep } = request;
  const grid = sweep && gridOf(sweep, overrides);
  const opened = await openWorkflow(request.workflow_ref, context);
  const inputs = new Inputs(context);
  const isForPage = (problem: Problem): boolean => Boolean(opened.queue && problem.code === "needs_browser");
  return withLoaded(
    { ...opened, file: opened.runnable ?? opened.file },
    context,
    async ({ document, catalogue }): Promise<RunPlan> => {
      async function prepareJobs(): Promise<RunPlan["jobs"]> {
        const jobs: PlannedJob[] = [];
        for (const values of grid?.cells ?? [{}]) {
          const prepared = await prepare(document, catalogue, {
            overrides: { ...overrides, ...values },
            seeds: opened.keepsSeeds ? "keep" : "fresh",
            upload: (value, kind) => inputs.nameFor(value, kind, catalogue),
            ...grid?.shared,
          });
          const problems = prepared.problems.filter((problem) => !isForPage(problem));
          jobs.push({ ...prepared, values, problems, fromPage: prepared.problems.filter(isForPage) });
        }
        return jobs as RunPlan["jobs"];
      }
      return { request, opened, catalogue, grid, inputs, jobs: await prepareJobs(), again: prepareJobs };
    },
    (plan) => problemsOf(plan).length > 0,
    grid || Object.keys(overrides).length ? ADDED_CLASSES : [],
  );
}

/** Of all the jobs, each once. */
export function problemsOf({ jobs }: Pick<RunPlan, "jobs">): Problem[] {
  return [...new Map(jobs.flatMap((job) => job.problems).map((problem) => [problem.message, problem])).values()];
}

export function listProblems(problems: Problem[], max = 10): string {
  return listSome(
    problems.map(({ message }) => `- ${message}`),
    max,
    "\n",
  );
}

/** Names the workflow where the caller did not: `auto:`, the default, or a search by name chose it. */
export function describeChoice({ request, opened }: RunPlan): string | false {
  const given = request.workflow_ref?.trim() ?? "";
  const why = /^auto:[^/]*$/i.test(given) ? " (the best that runs now for free)" : "";
  return !(given && opened.ref.endsWith(given)) && `Workflow: ${opened.ref}${why}`;
}

/** What all the jobs have in common. A sweep's labels say the rest. */
export function describeValues({ jobs, request }: RunPlan): string {
  const [{ applied, seeds }] = jobs;
  const set = applied
    .filter(({ key, value }) => !Object.hasOwn(request.sweep ?? {}, key) && isShared(jobs, key, value))
    .map(({ key, value, targets }) => `${key}=${quote(value, 40)} (${listSome(targets, 3)})`);
  const shared = seeds.filter(({ target, value }) =>
    jobs.every((job) => job.seeds.some((seed) => seed.target === target && seed.value === value)),
  );
  return lines(
    set.length && `Set: ${set.join(", ")}`,
    shared.length && `Seeds: ${listSome(shared.map(({ target, value }) => `${target}=${value}`))}`,
    listSome([...new Set(jobs.flatMap((job) => job.notes.map(({ message }) => message)))], 8, "\n"),
  );
}

/** A swept aspect ratio comes out as a width and a height that differ from job to job. */
function isShared(jobs: PlannedJob[], key: string, value: unknown): boolean {
  return jobs.every((job) => job.applied.some((other) => other.key === key && quote(other.value) === quote(value)));
}
