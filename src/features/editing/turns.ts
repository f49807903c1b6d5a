// Models send several edits of one workflow at once. Each must start from what the one before left.

const lastTurns = new Map<string, Promise<unknown>>();

/** Starts the work once all earlier work on this reference has ended, well or badly. */
export function inTurn<T>(ref: string, work: () => Promise<T>): Promise<T> {
  const turn = (lastTurns.get(ref) ?? Promise.resolve()).then(work, work);
  lastTurns.set(ref, turn);
  return turn.finally(() => lastTurns.get(ref) === turn && lastTurns.delete(ref));
}
