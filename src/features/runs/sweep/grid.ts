// From lists of values to the overrides of each run.
import { Refusal } from "../../../base/errors.ts";
import { LIMITS } from "../../../base/limits.ts";
import { quote } from "../../../base/text.ts";
import { type Random, sharedDraws } from "../../../workflow/draws.ts";

type Values = Record<string, unknown>;

export interface Grid {
  /** Every combination. The last key changes fastest, and so runs along the sheet's rows. */
  cells: Values[];
  columns?: number;
  /** The same draws and the same clock for every cell, so that the cells differ only in what is swept. */
  shared: { random: Random; now: Date };
}

/** Partner nodes accept no higher. */
const HIGHEST_SEED = 2 ** 31 - 1;
/** More side by side would leave each picture too small to judge. */
const MOST_COLUMNS = 10;

function listsOf(sweep: Values, overrides: Values, random: Random): [key: string, values: unknown[]][] {
  return Object.entries(sweep).map(([key, values]) => {
    if (!Array.isArray(values) || values.length === 0) {
      throw new Refusal(
        "invalid_argument",
        `The sweep's ${quote(key)} is ${quote(values)}. Give a list of values, such as [4,7].`,
      );
    }
    if (Object.hasOwn(overrides, key))
      throw new Refusal("invalid_argument", `${quote(key)} is both swept and overridden. Keep one.`);
    // Drawn here, so that the label can name it and the whole row gets the same one.
    const isDrawn = (value: unknown): boolean => /seed/i.test(key) && /^random(ize)?$/i.test(String(value));
    return [key, values.map((value, at) => (isDrawn(value) ? Math.floor(random(key + at) * HIGHEST_SEED) : value))];
  });
}

export function gridOf(sweep: Values, overrides: Values, random: Random = Math.random): Grid {
  const lists = listsOf(sweep, overrides, random);
  const count = lists.reduce((product, [, values]) => product * values.length, 1);
  if (count > LIMITS.sweepRuns)
    throw new Refusal("limit_exceeded", `The sweep has ${count} runs; the limit is ${LIMITS.sweepRuns}.`);

  const cells = lists.reduce<Values[]>(
    (partial, [key, list]) => partial.flatMap((cell) => list.map((value) => ({ ...cell, [key]: value }))),
    [{}],
  );
  const row = lists.findLast(([, values]) => values.length > 1)?.[1].length ?? 1;
  return {
    cells,
    shared: { random: sharedDraws(), now: new Date() },
    columns: row < count && row <= MOST_COLUMNS && count / row <= MOST_COLUMNS ? row : undefined,
  };
}
