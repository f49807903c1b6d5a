// A batch's own record, which is a group in the ledger. Any process can read it.
import { Refusal } from "../../base/errors.ts";
import type { Services } from "../../services/context.ts";
import { RowList } from "../../services/store/batches.ts";
import { Ledger } from "../../services/store/ledger.ts";
import type { Checked } from "./check.ts";

/** `stopped`: by the user. `halted`: by itself, for `reason`. `refused`: by a check that outlasted the call. */
export type Stage = "checking" | "running" | "finished" | "stopped" | "halted" | "refused" | "needs_consent";

export interface Batch {
  id: string;
  /** The server's key. */
  server: string;
  /** Whose it is, as for a run. */
  caller: string;
  ref: string;
  /** Unset: files are not saved. */
  folder?: string;
  list: number;
  /** Of all its rows, to tell whether a later call asks for the same. */
  digest: string;
  stage: Stage;
  reason?: string;
  /** A long check that waits for consent. */
  priced?: Checked;
  /** Rows that were done before the latest call. */
  kept: number;
  secondsEach?: number;
  /** What the check of its rows had to say. */
  notes?: string[];
  /** `results.csv`, and the hashes that show it to be still as we wrote it. */
  table?: { path: string; hashes: string[] };
}

export const findBatch = (id: string, services: Services): Batch | undefined =>
  new Ledger(services).group<Batch>(id)?.details;

export function loadBatch(id: string, services: Services): Batch {
  const batch = findBatch(id, services);
  if (batch) return batch;
  throw new Refusal("not_found", `No batch ${id} was started from this machine.`);
}

export function changeBatch(id: string, change: Partial<Batch>, services: Services): void {
  const ledger = new Ledger(services);
  ledger.database.transaction(() =>
    ledger.putGroup({ id, kind: "batch", details: { ...findBatch(id, services), id, ...change } }),
  );
}

export const rowsOf = ({ list }: Pick<Batch, "list">, { state }: Services): RowList =>
  new RowList(state.database, list);
