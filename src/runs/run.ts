// One call from a reference and overrides to a finished job.
import { submit } from "../comfy/submit.ts";
import type { Context, Reply } from "../context.ts";
import { Refusal } from "../errors.ts";
import { withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";
import { lines, listSome, quote } from "../text.ts";
import { ADDED_CLASSES, type Prepared, prepare } from "../workflow/parameters/index.ts";
import { runtimeOf } from "./cost/runtime.ts";
import { awaitResult, unfinished, waitOptionsOf } from "./report.ts";

export interface RunRequest {
  workflow_ref?: string;
  overrides: Record<string, unknown>;
  await?: boolean;
  timeout?: number;
  max_images?: number;
}

export async function runWorkflow(request: RunRequest, context: Context): Promise<Reply> {
  const wait = waitOptionsOf(request);
  const opened = await openWorkflow(request.workflow_ref, context);
  const { prepared, catalogue } = await withLoaded(
    opened,
    context,
    async ({ document, catalogue }) => {
      const options = { overrides: request.overrides, seeds: opened.keepsSeeds ? "keep" : "fresh" } as const;
      return { prepared: await prepare(document, catalogue, options), catalogue };
    },
    ({ prepared }) => prepared.problems.length > 0,
    Object.keys(request.overrides).length ? ADDED_CLASSES : [],
  );
  if (prepared.problems.length) {
    const faults = prepared.problems.map((problem) => `- ${problem.message}`);
    throw new Refusal(`Nothing was queued.\n${listSome(faults, 10, "\n")}`);
  }
  if (runtimeOf(Object.values(prepared.prompt), catalogue).runtime !== "local")
    throw new Refusal("Nothing was queued: this workflow has nodes that may cost money.");

  const { id, skipped } = await submit(context.comfy, { prompt: prepared.prompt, workflow: prepared.document });
  const result =
    request.await === false ? unfinished(id, "queued", "is queued.") : await awaitResult(id, wait, context);
  return {
    ...result,
    text: lines(result.text, describeValues(prepared), ...skipped.map((reason) => `Skipped: ${reason}`)),
    data: { ...result.data, workflow_ref: opened.ref, applied: prepared.applied, seeds: prepared.seeds, skipped },
  };
}

function describeValues({ applied, seeds, notes }: Prepared): string {
  const set = applied.map(({ key, value, targets }) => `${key}=${quote(value, 40)} (${listSome(targets, 3)})`);
  return lines(
    set.length && `Set: ${set.join(", ")}`,
    seeds.length && `Seeds: ${listSome(seeds.map(({ target, value }) => `${target}=${value}`))}`,
    ...notes,
  );
}
