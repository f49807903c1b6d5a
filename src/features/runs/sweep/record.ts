// A sweep is a group of runs in the ledger, so that any process can wait for it or cancel it.
import { Refusal } from "../../../base/errors.ts";
import type { Context } from "../../../services/context.ts";
import { Ledger } from "../../../services/store/ledger.ts";
import type { Run } from "../../../services/store/run.ts";
import { foreignRun } from "../folders.ts";

/** Where state version 1 kept each sweep as a file. */
export const SWEEP_FILES = "sweeps";

interface SweepFile {
  columns?: number;
  cells: { prompt_id: string; values: Record<string, unknown> }[];
}

export interface Sweep {
  id: string;
  /** How many cells a row of the sheet has, where the lists decide that. */
  columns?: number;
  runs: Run[];
}

export const newSweepId = (): string => `sweep-${crypto.randomUUID().slice(-12)}`;

export const isSweepId = (id: string): boolean => /^sweep-[0-9a-f]+$/.test(id);

export async function loadSweep(id: string, context: Context): Promise<Sweep> {
  const ledger = new Ledger(context);
  if (!ledger.group(id)) await migrateSweepFile(id, context);
  const runs = ledger.runsOf(id);
  if (runs.length === 0) throw new Refusal("not_found", `No sweep ${id} was started from this machine.`);
  return { id, ...ledger.group<{ columns?: number }>(id)?.details, runs };
}

/** The file names no server and no output folder, so it moves when it is first asked for, with the caller's. */
async function migrateSweepFile(id: string, context: Context): Promise<void> {
  const file = await context.state.read<SweepFile>(SWEEP_FILES, id);
  if (!file) return;
  const ledger = new Ledger(context);
  const blank = await foreignRun(id, context);
  ledger.database.transaction(() => {
    ledger.putGroup({ id, kind: "sweep", details: { columns: file.columns } });
    for (const { prompt_id, values } of file.cells) {
      // It has a record of its own if it was looked at alone.
      ledger.remove(prompt_id);
      ledger.add({ ...blank, id: prompt_id, groupId: id, request: { varied: values } });
    }
  });
}
