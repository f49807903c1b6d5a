// What a call asks a batch to do, and the id that the same call always gets.
import { join } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { stringifyJson } from "../../base/json.ts";
import type { Context } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import { listParameters, prepare, type SeedCounters } from "../../workflow/parameters/index.ts";
import { withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";
import { chooseOutputFolder, namedFolder } from "../runs/folders.ts";
import { notesOn } from "../runs/plan.ts";
import type { RunRequest } from "../runs/run.ts";
import { gridOf } from "../runs/sweep/grid.ts";
import { Columns } from "./columns.ts";
import { withLastPinned } from "./last.ts";
import { drawOf } from "./row.ts";
import type { Source } from "./sources/source.ts";

type Values = Record<string, unknown>;

export type BatchRequest = RunRequest & Source;

export interface Subject {
  id: string;
  request: BatchRequest;
  opened: Opened;
  /** Of what the workflow computes, so that moving a node or saving a new random seed changes no row. */
  workflowHash: string;
  columns: Columns;
  /** The sweep's cells; without a sweep, one that is empty. */
  sweep: Values[];
  secondSeeds?: SeedCounters;
  folder?: string;
}

export async function subjectOf(asked: BatchRequest, context: Context): Promise<Subject> {
  const given = await withLastPinned(asked, context);
  const { each, rows, overrides, output_dir, output_name } = given;
  if (each && rows?.length) throw new Refusal("invalid_argument", "Give each or rows, not both.");
  const named = output_dir || output_name ? await namedFolder(output_dir, context) : undefined;
  // An editor's page may close or change while the rows run, so they use a copy and are not queued through it.
  const { ref, file, runnable, ran, queue, ...about } = await openWorkflow(given.workflow_ref, context);
  const keepsSeeds = about.keepsSeeds && !queue;
  const opened = { ref, file: runnable ?? file, keepsSeeds, ran, notes: await notesOn({ ref, ...about }, context) };
  const { parameters, prompt, secondSeeds } = await withLoaded(
    opened,
    context,
    async ({ document, catalogue }) => {
      const seeds = keepsSeeds ? "keep" : "fresh";
      const fixed = { overrides: {}, seeds, random: () => 0, now: new Date(0) } as const;
      const { prompt, counters } = await prepare(document, catalogue, fixed);
      const second = given.sweep && (await prepare(document, catalogue, { ...fixed, counters })).counters;
      return { parameters: listParameters(document, catalogue), prompt, secondSeeds: second };
    },
    () => false,
  );
  const nodes = Object.entries(prompt).map(([node, { class_type, inputs }]) => [node, class_type, inputs]);

  // Listed rows have no file to be known by, only the folder that they go to.
  const source = each ? context.workspace.resolve(each) : (named ?? rows);
  const values = Object.entries(overrides).map(([key, value]) => `${key}=${stringifyJson(value)}`);
  const identity = [context.comfy.server.key, ref, source, values.sort(), named, output_name];
  const id = `batch-${sha256(stringifyJson(identity)).slice(0, 12)}`;
  const usual = await chooseOutputFolder(context);
  return {
    id,
    request: given,
    opened,
    secondSeeds,
    workflowHash: sha256(stringifyJson(nodes)),
    columns: new Columns(parameters, { ...overrides, ...given.sweep }, output_name),
    sweep: given.sweep ? gridOf(given.sweep, overrides, (key) => drawOf(id + key)).cells : [{}],
    folder: named ?? (usual && join(usual, id)),
  };
}
