// A sweep is only a list of jobs. It is kept in the state folder, so that any process can wait for it or cancel it.

import { Refusal } from "../../../base/errors.ts";
import type { Context } from "../../../services/context.ts";

const SWEEPS = "sweeps";

export interface Sweep {
  id: string;
  /** How many cells a row of the sheet has, where the lists decide that. */
  columns?: number;
  cells: { prompt_id: string; values: Record<string, unknown> }[];
}

export const newSweepId = (): string => `sweep-${crypto.randomUUID().slice(-12)}`;

export const isSweepId = (id: string): boolean => /^sweep-[0-9a-f]+$/.test(id);

export function saveSweep(sweep: Sweep, { state }: Context): Promise<void> {
  return state.write(SWEEPS, sweep.id, sweep);
}

export async function loadSweep(id: string, { state }: Context): Promise<Sweep> {
  const sweep = await state.read<Sweep>(SWEEPS, id);
  if (!sweep) throw new Refusal("uncoded", `No sweep ${id} was started from this machine.`);
  return sweep;
}
