import { withServices } from "./services.ts";
import { callAndPrint } from "./terminal.ts";

/** A shell has no time-out to keep to. */
const UNTIL_DONE = Number.MAX_SAFE_INTEGER;

export async function run(
  ref: string | undefined,
  options: { set?: string[]; dryRun?: boolean; json?: boolean },
): Promise<void> {
  const args = {
    workflow_ref: ref ?? null,
    set: options.set ?? null,
    dry_run: options.dryRun ?? null,
    timeout: UNTIL_DONE,
    max_images: 0,
  };
  await withServices((services) => callAndPrint("workflow_run", args, options, services));
}
