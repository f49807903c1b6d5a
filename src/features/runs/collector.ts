// The process that stands by while runs are open, and finishes those whose own process has ended or was killed.

import { poll } from "../../base/async.ts";
import { collectingEvery } from "../../base/runtime/memory.ts";
import type { Context } from "../../services/context.ts";
import { becomeCollector, giveSignOfLife, openRuns, resignIfIdle } from "../../services/store/owners.ts";
import type { WorkKind } from "../../services/work/kind.ts";
import { watcherOf } from "./watcher.ts";

const LOOK_EVERY_MS = 250;
const LOOKS_A_COLLECTION = 40;
const SIGN_OF_LIFE_MS = 10_000;
/** After this long without an answer, the runs are left for the next process that uses the ledger. */
const GIVE_UP_MS = 5 * 60_000;

async function collectOpenRuns(_input: unknown, context: Context): Promise<void> {
  const { database } = context.state;
  const { key } = context.comfy.server;
  if (!becomeCollector(database, key)) return;
  const watcher = watcherOf({ ...context, detachesWork: false });
  const tidy = collectingEvery(LOOKS_A_COLLECTION);
  let signedAt = Date.now();

  function isOver(): boolean {
    tidy();
    if (Date.now() - signedAt > SIGN_OF_LIFE_MS) {
      giveSignOfLife(database);
      signedAt = Date.now();
    }
    const open = openRuns(database, key);
    if (open.length === 0) return !database.exists || resignIfIdle(database, key);
    const failures = open.map((run) => (run.isOwned ? undefined : watcher.watch(run).failure));
    return failures.every((failure) => failure && Date.now() - failure.since > GIVE_UP_MS);
  }
  await poll(isOver, { everyMs: LOOK_EVERY_MS, signal: context.signal });
}

export default { name: "collect", perform: collectOpenRuns } satisfies WorkKind;
