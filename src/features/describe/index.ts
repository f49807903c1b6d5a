// What can be set in a workflow, whether it would run, and what it costs.

import type { Context } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import { type Outline, outlineOf } from "../../workflow/outline/index.ts";
import { type Prepared, prepare } from "../../workflow/parameters/index.ts";
import type { Problem } from "../../workflow/problem.ts";
import type { Prompt } from "../../workflow/prompt.ts";
import { type Cost, costOf } from "../cost/index.ts";
import { withLoaded } from "../library/load.ts";
import type { Needs } from "../needs/find.ts";
import { findNeedsQuickly } from "../needs/index.ts";
import { versionNotes } from "../needs/version.ts";
import { findInputs, type InputFilter, type Inputs } from "./inputs.ts";
import { type Note, notesOf } from "./notes.ts";

export interface Inspection {
  prompt: Prompt;
  /** Each would stop a run. */
  problems: Problem[];
  warnings: Prepared["notes"];
  /** Looked up only when asked for, and only for a workflow with problems or a group that is off. */
  needs?: Needs;
  cost: Cost;
  inputs: Inputs;
  outline: Outline;
  guide?: string;
  notes: Note[];
}

export async function inspectWorkflow(
  opened: Opened,
  { withNeeds, ...filter }: InputFilter & { withNeeds: boolean },
  context: Context,
): Promise<Inspection> {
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
  const outline = outlineOf(loaded.document, loaded.catalogue);
  const [cost, needs] = await Promise.all([
    costOf([prompt], loaded.catalogue),
    withNeeds && (problems.length || outline.groups.some(({ on }) => on === 0))
      ? findNeedsQuickly(loaded, context, "server", opened.ref)
      : undefined,
  ]);
  return {
    prompt,
    problems,
    warnings: [...(opened.notes ?? []), ...(await versionNotes(opened.ref, context)), ...notes],
    needs,
    cost,
    inputs: findInputs(loaded, filter),
    outline,
    guide,
    notes: notesOf(loaded.document),
  };
}
