// What an earlier run of a row means for it now.

import { createReadStream, existsSync } from "node:fs";
import { basename, join } from "node:path";
import { remove } from "../../base/files.ts";
import { hashIfReadable } from "../../base/hash.ts";
import type { Services } from "../../services/context.ts";
import type { RowState } from "../../services/store/batches.ts";
import { Ledger } from "../../services/store/ledger.ts";
import type { Run } from "../../services/store/run.ts";
import { foldersOf, writeCopy } from "../runs/folders.ts";
import { isUsable } from "../runs/status.ts";

export function stateAfter(run: Run | undefined): RowState {
  if (isWhole(run)) return "done";
  return run?.state === "failed" ? "again" : "due";
}

/** It succeeded, and each of its results is still where it was saved. */
function isWhole(run: Run | undefined): boolean {
  if (!run || run.isOpen || !isUsable(run)) return false;
  const results = run.folder ? run.files.filter(({ type }) => type === run.files[0]?.type) : [];
  return results.every(({ path }) => path && existsSync(path));
}

/** Frees an outdated run's names by moving its files to its own folder. One that the user has edited stays. */
export async function setAside(id: string, services: Services): Promise<void> {
  const ledger = new Ledger(services);
  const run = ledger.get(id);
  if (!run || run.isOpen) return;
  for (const [position, file] of run.files.entries()) {
    const path = file.path && join(foldersOf(run, services)[0] as string, basename(file.path));
    if (!file.path || !path || path === file.path || (await hashIfReadable(file.path)) !== file.sha256) continue;
    await writeCopy(path, createReadStream(file.path));
    await remove(file.path);
    ledger.putFile(id, position, { ...file, path });
  }
}
