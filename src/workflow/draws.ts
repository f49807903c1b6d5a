// Chance: what decides each `{a|b}` choice and each new seed.

/** A number from 0 up to 1 for the decision that `key` names. `Math.random` is one, and ignores the key. */
export type Random = (key: string) => number;

/** Draws once for each decision and then repeats that answer, so that the runs of a sweep all decide alike. */
export function sharedDraws(random: () => number = Math.random): Random {
  const drawn = new Map<string, number>();
  return (key) => {
    const number = drawn.get(key) ?? random();
    drawn.set(key, number);
    return number;
  };
}
