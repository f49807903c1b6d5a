// Models send several calls at once, such as an edit and a run of one file, and mean them in that order.
// One workflow can be named in many ways, so a client's calls on all workflows are ordered together.

/** A call that `writes` waits for all before it. One that `reads` waits only for those that write. */
export type Access = "reads" | "writes";

interface Turn {
  access: Promise<Access | undefined>;
  ended: Promise<void>;
}

const open = new Map<string | undefined, Set<Turn>>();

/**
 * Takes a place in the client's line at once, though what the call does is known only when its tool has loaded.
 * `end` lets later calls go on, and may be called early by one that has read all that it needs.
 */
export function takeTurn(
  client: string | undefined,
  access: Promise<Access | undefined>,
): { start(): Promise<void>; end(): void } {
  const line = open.get(client) ?? new Set();
  const earlier = [...line];
  const { promise: ended, resolve } = Promise.withResolvers<void>();
  const turn = { access, ended };
  open.set(client, line.add(turn));
  return {
    async start() {
      const mine = await access;
      for (const other of mine ? earlier : []) {
        const theirs = await other.access;
        if (theirs && (mine === "writes" || theirs === "writes")) await other.ended;
      }
    },
    end() {
      resolve();
      if (line.delete(turn) && line.size === 0) open.delete(client);
    },
  };
}
