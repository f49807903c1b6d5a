// The inputs of a workflow that an override can set.
import { matcher } from "../../base/text.ts";
import { derivedKeys, listParameters, type Parameter } from "../../workflow/parameters/index.ts";
import type { Loaded } from "../library/load.ts";

export interface InputFilter {
  /** Every input rather than the main ones. */
  verbose?: boolean;
  /** Words in an input's key, label or class. It searches every input. */
  query?: string;
}

export interface Inputs {
  all: Parameter[];
  /** Those that pass the filter. */
  matching: Parameter[];
  /** Keys such as `aspect_ratio`, which set several inputs at once. */
  derivedKeys: string[];
}

export function findInputs({ document, catalogue }: Loaded, { verbose, query }: InputFilter = {}): Inputs {
  const all = listParameters(document, catalogue);
  const matches = matcher(query);
  const main = all.filter((input) => input.primary);
  const matching = (verbose || query || main.length === 0 ? all : main).filter(
    ({ key, paths, role, label, nodeClass }) => matches([key, ...paths, role, label, nodeClass].join(" ")),
  );
  return { all, matching, derivedKeys: derivedKeys(all.map(({ key }) => key)) };
}
