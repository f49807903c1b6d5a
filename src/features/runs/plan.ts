// From a reference and overrides to the checked prompts of a run or a sweep. Nothing is sent to the server here.

import { rememberSecrets } from "../../base/secrets.ts";
import type { Context } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import { Ledger } from "../../services/store/ledger.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import { addedClasses, type Prepared, type SeedCounters } from "../../workflow/parameters/index.ts";
import type { Note, Problem } from "../../workflow/problem.ts";
import { secretsInDocument, secretsInPrompt } from "../../workflow/secrets.ts";
import { withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";
import { checkPairings, loraFits } from "../models/preflight.ts";
import { versionNotes } from "../needs/version.ts";
import { EditorStep } from "./editor/index.ts";
import { Inputs, type Uploaded } from "./inputs.ts";
import { type Destination, destinationOf, type Naming } from "./names.ts";
import { type Grid, gridOf } from "./sweep/grid.ts";
import { sharingWith } from "./sweep/share.ts";
import { runTextsIn } from "./texts.ts";
import { uncheckedNotes } from "./unchecked.ts";

export interface PlanRequest extends Naming {
  workflow_ref?: string;
  overrides: Record<string, unknown>;
  sweep?: Record<string, unknown>;
}

export interface PlannedJob extends Prepared {
  /** The swept values of this job. */
  values: Record<string, unknown>;
  /** Inputs that the page will fill in. */
  fromPage: Problem[];
  /** The credentials in its document. */
  secrets: string[];
}

export interface RunPlan {
  request: PlanRequest;
  opened: Opened;
  catalogue: Catalogue;
  grid?: Grid;
  /** The texts that references to runs stood for. They are read once, as `run:last` can move. */
  texts: Record<string, string>[];
  destination?: Destination;
  jobs: [PlannedJob, ...PlannedJob[]];
  inputs: Inputs;
  /** How far the workflow's counting seeds had got when the jobs were made. Unset where the editor does the counting. */
  counters?: SeedCounters;
  /** The jobs again, for when an upload was given another name than planned, or another run took their seeds. */
  again(): Promise<Jobs>;
}

type Jobs = Pick<RunPlan, "jobs" | "counters" | "catalogue">;

/** What a batch settles for each of its rows: the workflow as it was at the start, and the draws and the clock. */
export interface Settled {
  opened: Opened;
  /** With `counters`, the batch does the counting of seeds, and the workflow's own count stays where it is. */
  shared: Grid["shared"] & { counters?: SeedCounters };
  /** By the row before, so that a file which all rows use is sent once. */
  uploaded?: Uploaded;
}

/** What holds for any run of this workflow on this server. */
export async function notesOn({ ref, notes = [] }: Pick<Opened, "ref" | "notes">, context: Context): Promise<Note[]> {
  return [...notes, ...(await versionNotes(ref, context)), ...uncheckedNotes(context)];
}

export async function planRun(request: PlanRequest, context: Context, settled?: Settled): Promise<RunPlan> {
  const { overrides, sweep } = request;
  const grid = sweep && gridOf(sweep, overrides);
  const destination = await destinationOf(request, grid?.cells, context);
  const opened = settled?.opened ?? (await openWorkflow(request.workflow_ref, context));
  const inputs = new Inputs(context, settled?.uploaded);
  const isForPage = (problem: Problem): boolean =>
    Boolean(opened.queue && ["needs_browser", "unknown_input_kind"].includes(problem.code));
  const ofWorkflow = settled ? (opened.notes ?? []) : await notesOn(opened, context);
  const cells = grid?.cells ?? [{}];
  const texts = await Array.fromAsync(cells, (values) => runTextsIn({ ...overrides, ...values }, context));
  return withLoaded(
    { ...opened, file: opened.runnable ?? opened.file },
    context,
    async ({ document, catalogue }): Promise<RunPlan> => {
      const editor = new EditorStep({ document, catalogue }, opened, context);
      async function prepareJobs(): Promise<Jobs> {
        const counters =
          opened.queue || settled?.shared.counters
            ? undefined
            : new Ledger(context).seedCounters(context.comfy.server.key, opened.ref);
        const jobs: PlannedJob[] = [];
        for (const [index, values] of cells.entries()) {
          const prepared = await editor.prepare({
            overrides: { ...overrides, ...values, ...texts[index] },
            seeds: opened.keepsSeeds ? "keep" : "fresh",
            counters,
            ...inputs.optionsFor(catalogue),
            loraFits: loraFits(context),
            ...(grid ?? settled)?.shared,
          });
          prepared.document = sharingWith(jobs[0]?.document, prepared.document);
          prepared.prompt = sharingWith(jobs[0]?.prompt, prepared.prompt);
          rememberSecrets(context.settings, secretsInPrompt(prepared.prompt));
          const found = await checkPairings(prepared.pairings ?? [], context);
          const problems = [...prepared.problems.filter((problem) => !isForPage(problem)), ...found.problems];
          const notes = [...ofWorkflow, ...prepared.notes, ...found.notes];
          const secrets = secretsInDocument(prepared.document, editor.catalogue);
          jobs.push({ ...prepared, values, secrets, notes, problems, fromPage: prepared.problems.filter(isForPage) });
        }
        return { jobs: jobs as RunPlan["jobs"], counters, catalogue: editor.catalogue };
      }
      return { request, opened, grid, texts, destination, inputs, ...(await prepareJobs()), again: prepareJobs };
    },
    (plan) => plan.jobs.some((job) => job.problems.length > 0),
    addedClasses(overrides, ...(grid?.cells ?? [])),
  );
}

/** Names the workflow where the caller did not: `auto:`, the default, or a search by name chose it. */
export function chosenWorkflow({ request, opened }: RunPlan): string | false {
  const given = request.workflow_ref?.trim() ?? "";
  const why = /^auto:[^/]*$/i.test(given) ? " (the best that runs now for free)" : "";
  return !(given && opened.ref.endsWith(given)) && `Workflow: ${opened.ref}${why}`;
}
