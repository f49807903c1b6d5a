import { stopJobs } from "../features/runs/interrupt.ts";
import type { Services } from "../services/context.ts";
import { onServer } from "../services/servers.ts";
import { withServices } from "./services.ts";
import { callAndPrint } from "./terminal.ts";

/** A shell has no time-out to keep to. */
const UNTIL_DONE = Number.MAX_SAFE_INTEGER;

/** For Ctrl-C. */
async function cancelOwnJobs(services: Services): Promise<void> {
  const { comfy } = services;
  if (!comfy.tracker.hasOwnJobs) return;
  const ids = (await comfy.jobs.queue()).map((job) => job.id).filter((id) => comfy.tracker.knows(id));
  if (ids.length === 0) return;
  await stopJobs(ids, services);
  console.error(`\nCancelled ${ids.join(", ")}`);
}

interface RunOptions {
  set?: string[];
  server?: string;
  each?: string;
  outputDir?: string;
  outputName?: string;
  dryRun?: boolean;
  confirm?: string;
  json?: boolean;
}

export async function run(ref: string | undefined, options: RunOptions): Promise<void> {
  const args = {
    workflow_ref: ref ?? null,
    set: options.set ?? null,
    server: options.server ?? null,
    each: options.each ?? null,
    output_dir: options.outputDir ?? null,
    output_name: options.outputName ?? null,
    dry_run: options.dryRun ?? null,
    confirm: options.confirm ?? null,
    timeout: UNTIL_DONE,
    max_images: 0,
  };
  await withServices(async (services) => {
    let isOver = false;
    const cancelAll = (): Promise<unknown> =>
      Promise.allSettled(services.servers.names.map((name) => cancelOwnJobs(onServer(name, services))));
    services.onClose(() => isOver || cancelAll());
    const { data } = await callAndPrint("workflow_run", args, options, services);
    isOver = true;
    if ((data as { problems?: unknown[] } | undefined)?.problems?.length) process.exitCode = 1;
  });
}
