// Models send several calls at once, such as an edit and a run of one file, and mean them in that order.
// One workflow can be named in many ways, so a client's calls on all workflows are ordered together.
import { within } from "../base/async.ts";
import { Refusal } from "../base/errors.ts";

/** An earlier call can take minutes, as when the person is asked about it. */
const PATIENCE_MS = 20_000;

/** A call that `writes` waits for all before it. One that `reads` waits only for those that write. */
export type Access = "reads" | "writes";

interface Turn {
  access: Promise<Access | undefined>;
  ended: Promise<void>;
  hasGivenUp?: boolean;
}

const open = new Map<string | undefined, Set<Turn>>();

/**
 * Takes a place in the client's line at once, though what the call does is known only when its tool has loaded.
 * `end` lets later calls go on, and may be called early by one that has read all that it needs.
 */
export function takeTurn(
  client: string | undefined,
  access: Promise<Access | undefined>,
): { start(signal: AbortSignal, patienceMs?: number): Promise<void>; end(): void } {
  const line = open.get(client) ?? new Set();
  const earlier = [...line];
  const { promise: ended, resolve } = Promise.withResolvers<void>();
  const turn: Turn = { access, ended };
  open.set(client, line.add(turn));

  /** False if it follows a change that gave up waiting, and so would act on the workflow without that change. */
  async function waitForEarlier(mine: Access): Promise<boolean> {
    for (const other of earlier) {
      const theirs = await other.access;
      if (theirs && (mine === "writes" || theirs === "writes")) await other.ended;
      if (theirs === "writes" && other.hasGivenUp) return false;
    }
    return true;
  }

  return {
    async start(signal, patienceMs = PATIENCE_MS) {
      const mine = await access;
      if (!mine || earlier.length === 0) return;
      turn.hasGivenUp = !(await within(patienceMs, waitForEarlier(mine)));
      signal.throwIfAborted();
      if (turn.hasGivenUp)
        throw new Refusal(
          "busy",
          "Nothing was done: an earlier call on a workflow is still under way. Repeat this one when that has ended.",
        );
    },
    end() {
      resolve();
      if (line.delete(turn) && line.size === 0) open.delete(client);
    },
  };
}
