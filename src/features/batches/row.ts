// From one row to its overrides, and to the plan of an ordinary run.

import { sha256 } from "../../base/hash.ts";
import { isObject, stringifyJson } from "../../base/json.ts";
import { kindOfName } from "../../media/kind.ts";
import type { Context } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import type { Cells, Row } from "../../services/store/batches.ts";
import type { SeedCounters } from "../../workflow/parameters/index.ts";
import { numbered } from "../runs/folders.ts";
import type { Uploaded } from "../runs/inputs.ts";
import { fieldOf } from "../runs/names.ts";
import { planRun, type RunPlan } from "../runs/plan.ts";
import { stampOf } from "./sources/source.ts";

type Values = Record<string, unknown>;

/** All that a batch's rows have in common. It travels to the worker, and is never stored: it may hold secrets. */
export interface Recipe {
  /** The workflow as it was when the call came. */
  opened: Opened;
  overrides: Values;
  /** By field: the override key that a column sets, if any. */
  keys: Record<string, string | null>;
  folder?: string;
  /** Decides the seeds and the `{a|b}` choices, so that a row runs as it was checked. */
  salt: string;
  /** With a sweep: where each seed that counts would stand after two runs. It then counts rows, not runs. */
  secondSeeds?: SeedCounters;
  startedAt: number;
}

const PLACEHOLDER = /\{\{([^{}|"]+)\}\}/g;

export const fieldsUsedIn = (value: unknown): string[] =>
  Array.from(stringifyJson(value).matchAll(PLACEHOLDER), ([, name]) => fieldOf(name as string));

function fill(value: unknown, fields: Values): unknown {
  if (Array.isArray(value)) return value.map((each) => fill(each, fields));
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, fill(each, fields)]));
  if (typeof value !== "string") return value;
  return value.replace(PLACEHOLDER, (_, name: string) =>
    Object.hasOwn(fields, fieldOf(name)) ? String(fields[fieldOf(name)]) : "",
  );
}

/** What the row itself sets. */
export function valuesOf({ fields }: Pick<Cells, "fields">, { keys }: Pick<Recipe, "keys">): Values {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([field, value]) => (keys[field] ? [[keys[field], value]] : [])),
  );
}

/** A row's own value wins over an override of the same input, which so serves as the column's default. */
export function overridesFor(
  cells: Pick<Cells, "fields" | "swept">,
  recipe: Pick<Recipe, "keys" | "overrides">,
): Values {
  const { fields, swept } = cells;
  const isSet = (field: string): boolean => Boolean(recipe.keys[field]) && Object.hasOwn(fields, field);
  const common = Object.entries(recipe.overrides).filter(([key]) => !isSet(fieldOf(key)));
  return { ...(fill({ ...Object.fromEntries(common), ...swept }, fields) as Values), ...valuesOf(cells, recipe) };
}

export function stampsOf(overrides: Values, { workspace }: Context): string[] {
  return Object.values(overrides).flatMap(
    (value) => (typeof value === "string" && kindOfName(value) !== "other" && stampOf(workspace.resolve(value))) || [],
  );
}

/** A number from 0 up to 1 that is always the same for the same text. */
export const drawOf = (text: string): number => Number.parseInt(sha256(text).slice(0, 13), 16) / 2 ** 52;

export const nameOf = ({ name, namesake }: Row): string => numbered(name, namesake);

function countersBefore({ row }: Row, secondSeeds: SeedCounters): SeedCounters {
  const counters = Object.entries(secondSeeds).map(([widget, { saved, last }]) => {
    const step = BigInt(last) - BigInt(saved);
    return [widget, { saved, last: String(BigInt(saved) + step * BigInt(row - 2)) }];
  });
  return Object.fromEntries(counters);
}

export async function planRow(row: Row, recipe: Recipe, context: Context, uploaded?: Uploaded): Promise<RunPlan> {
  const { opened, folder, salt, secondSeeds, startedAt } = recipe;
  // The sweep's values are left out, so that one row's cells differ only in what is swept.
  const drawer = `${salt} ${row.twin} ${stringifyJson(row.cells.fields)}`;
  const shared = {
    random: (key: string) => drawOf(drawer + key),
    now: new Date(startedAt),
    ...(secondSeeds && { counters: countersBefore(row, secondSeeds) }),
  };
  const request = { workflow_ref: opened.ref, overrides: overridesFor(row.cells, recipe) };
  const plan = await planRun(request, context, { opened, shared, uploaded });
  return Object.assign(plan, { destination: { folder, names: [nameOf(row)] } });
}
