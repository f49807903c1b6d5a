// Models send several calls at once, such as an edit and a run of one file, and mean them in that order.
// One workflow can be named in many ways, so a client's calls on all workflows are ordered together.
// Different clients wait for each other only to change the same workflow, each starting from what the other left.
import { within } from "../base/async.ts";
import { Refusal } from "../base/errors.ts";

/** An earlier call can take minutes, as when the person is asked about it. */
const PATIENCE_MS = 20_000;

/** A call that `writes` waits for all before it. One that `reads` waits only for those that write. */
export type Access = "reads" | "writes";

interface Call {
  client?: string;
  /** Its `workflow_ref`. */
  ref?: unknown;
  access: Promise<Access | undefined>;
}

interface Turn extends Call {
  ended: Promise<void>;
  hasGivenUp?: boolean;
}

const line = new Set<Turn>();

/**
 * Takes a place in the line at once, though what the call does is known only when its tool has loaded.
 * `start` gives the seconds that it waited. `end` lets later calls go on, and may be called early by one that has read
 * all that it needs.
 */
export function takeTurn(call: Call): {
  start(signal: AbortSignal, patienceMs?: number): Promise<number>;
  end(): void;
} {
  const isOwn = ({ client }: Call): boolean => client === call.client;
  const earlier = [...line].filter((other) => isOwn(other) || (call.ref !== undefined && other.ref === call.ref));
  const { promise: ended, resolve } = Promise.withResolvers<void>();
  const turn: Turn = { ...call, ended };
  line.add(turn);

  /** False if it follows a change that gave up waiting, and so would act on the workflow without that change. */
  async function waitForEarlier(mine: Access): Promise<boolean> {
    for (const other of earlier) {
      const theirs = await other.access;
      const writers = [mine, theirs].filter((access) => access === "writes").length;
      if (theirs && writers >= (isOwn(other) ? 1 : 2)) await other.ended;
      if (theirs === "writes" && isOwn(other) && other.hasGivenUp) return false;
    }
    return true;
  }

  return {
    async start(signal, patienceMs = PATIENCE_MS) {
      const mine = await call.access;
      if (!mine || earlier.length === 0) return 0;
      const since = performance.now();
      turn.hasGivenUp = !(await within(patienceMs, waitForEarlier(mine)));
      signal.throwIfAborted();
      if (turn.hasGivenUp)
        throw new Refusal(
          "busy",
          "Nothing was done: an earlier call on a workflow is still under way. Repeat this one when that has ended.",
        );
      return (performance.now() - since) / 1000;
    },
    end() {
      resolve();
      line.delete(turn);
    },
  };
}
