// `run:<prompt_id>`: what a past job ran.
import { Refusal } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { MASK } from "../../base/secrets.ts";
import type { Context } from "../../services/context.ts";
import { type Opened, openedResult } from "../../services/opened.ts";
import { Ledger } from "../../services/store/ledger.ts";
import type { Graphs } from "../../services/store/run.ts";
import { readWorkflow } from "../../workflow/read.ts";
import { openFile } from "../library/sources/file.ts";
import { requireRun } from "./find.ts";

export async function open(name: string, context: Context): Promise<Opened> {
  const run = await requireRun(name, context);
  const ref = `run:${run.id}`;
  const opened = ({ workflow, prompt }: Graphs): Opened =>
    openedResult(
      ref,
      () => readWorkflow(workflow),
      () => readWorkflow(prompt),
    );
  // The server's copy has what a page's scripts added, and any key that the ledger leaves out.
  const job = run.server === context.comfy.server.key ? await context.comfy.jobs.get(run.jobId) : undefined;
  if (job?.prompt) return opened(job);
  const recorded = new Ledger(context).graphsOf(run.id);
  if (recorded.prompt && !stringifyJson(recorded.prompt).includes(MASK)) return opened(recorded);
  for (const { path } of run.files) {
    const copy = path ? await openFile(path, context).catch(() => undefined) : undefined;
    if (copy?.keepsSeeds) return { ...copy, ref };
  }
  if (recorded.prompt) return opened(recorded);
  throw new Refusal("not_found", `The workflow of ${run.id} is neither recorded here nor inside one of its files.`);
}
