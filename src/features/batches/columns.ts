// What each column of a table means to a workflow.

import { GROUPS_KEY, isGroupKey } from "../../workflow/groups/override.ts";
import { derivedKeys, type Parameter } from "../../workflow/parameters/index.ts";
import { LORAS_KEY } from "../../workflow/parameters/loras/request.ts";
import { fieldOf, fieldsInName } from "../runs/names.ts";
import { fieldsUsedIn } from "./row.ts";

/** Columns that describe a row, and set nothing. */
const OWN = ["name", "row", "caption", "file"];

export class Columns {
  /** By field: the override key that the column sets, or null if it only fills placeholders. */
  readonly keys: Record<string, string | null> = Object.create(null);
  private readonly known = new Map<string, { key: string; type?: string }>();

  /** The fields that placeholders name: in the overrides and the sweep, and in those or `output_name`. */
  readonly usedInValues: Set<string>;
  readonly used: Set<string>;
  /** The overrides that hold a placeholder. */
  private readonly templated: Set<string>;

  constructor(
    readonly parameters: Parameter[],
    values: Record<string, unknown>,
    outputName?: string,
  ) {
    this.usedInValues = new Set(fieldsUsedIn(values));
    this.used = new Set([...this.usedInValues, ...fieldsInName(outputName)]);
    this.templated = new Set(
      Object.keys(values).flatMap((key) => (fieldsUsedIn(values[key]).length ? fieldOf(key) : [])),
    );
    for (const key of [LORAS_KEY, GROUPS_KEY]) this.known.set(key, { key });
    for (const key of derivedKeys(parameters.map(({ key }) => key)))
      this.known.set(key, { key, type: key === "aspect_ratio" ? undefined : "FLOAT" });
    for (const { key, paths, type } of parameters)
      for (const spelling of [key, ...paths]) this.known.set(fieldOf(spelling), { key: spelling, type });
    for (const { label, paths, type } of parameters) {
      for (const key of [label, paths[0]?.replace(/^[^.]*\./, "")])
        if (key && !this.known.has(fieldOf(key))) this.known.set(fieldOf(key), { key, type });
    }
  }

  isKnown(heading: string): boolean {
    const field = fieldOf(heading);
    return field === "name" || this.used.has(field) || this.known.has(field) || isGroupKey(heading.trim());
  }

  typeOf(field: string): string | undefined {
    return this.keys[field] ? this.known.get(field)?.type : undefined;
  }

  /** Gives the column's field. One that means nothing is passed on as an override, for the check to name. */
  add(heading: string): string {
    const field = fieldOf(heading);
    if (field in this.keys) return field;
    const isFiller = this.used.has(field) && (OWN.includes(field) || !this.known.has(field));
    const setsNothing = field === "name" || isFiller || (this.used.has(field) && this.templated.has(field));
    this.keys[field] = setsNothing ? null : (this.known.get(field)?.key ?? heading.trim());
    return field;
  }
}
