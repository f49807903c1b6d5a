// A workflow's editable inputs, as get_workflow and save_workflow report them.

import { clip, lines, listSome, matcher, type PageRequest, pageOf, quote } from "../../base/text.ts";
import { derivedKeys, listParameters, type Parameter } from "../../workflow/parameters/index.ts";
import type { Loaded } from "../library/load.ts";

export interface InputsRequest extends PageRequest {
  /** Every input rather than the main ones, with whole values. */
  verbose?: boolean;
  /** Words in an input's key, label or class. It searches every input. */
  query?: string;
}

const PREVIEW = 100;
/** Enough for any prompt, but not for a picture that a pack keeps in a widget. */
const WHOLE_VALUE = 4000;
const OPTIONS_SHOWN = 5;
const EXAMPLES = 6;

function preview(value: unknown): unknown {
  if (typeof value === "string") return clip(value, PREVIEW);
  return typeof value === "object" && value !== null ? quote(value, PREVIEW) : value;
}

function choicesNote({ options, value }: Parameter, verbose: boolean): string | undefined {
  const others = options?.filter((option) => option !== value).map((option) => quote(option, 60));
  return others?.length ? `or ${listSome(others, verbose ? OPTIONS_SHOWN : 2)}` : undefined;
}

function inputLine(input: Parameter, verbose: boolean): string {
  const { key, role, paths, label, value, computedBy, control, min, max } = input;
  const isNamed = key === role;
  const notes = [
    !isNamed && (label ? quote(label, 40) : role && !key.endsWith(`.${role}`) ? role : clip(input.nodeClass, 40)),
    (isNamed ? verbose : paths.length > 1) && listSome(paths, 4, " + "),
    control !== "fixed" && control,
    verbose && min !== undefined && max !== undefined && `${min} to ${max}`,
    choicesNote(input, verbose),
  ].filter(Boolean);
  const shown = computedBy ? `computed by node ${computedBy}` : quote(value, verbose ? WHOLE_VALUE : PREVIEW);
  return `${clip(key, 120)} = ${shown}${notes.length ? ` (${notes.join("; ")})` : ""}`;
}

function inputData({ key, nodeClass, value, options, computedBy, primary: _, ...rest }: Parameter, verbose: boolean) {
  return {
    path: key,
    class_type: nodeClass,
    ...rest,
    computed_by: computedBy,
    value_preview: preview(value),
    ...(verbose && { value }),
    ...(options && {
      options_count: options.length,
      options_preview: options.slice(0, OPTIONS_SHOWN),
      options_truncated: options.length > OPTIONS_SHOWN,
    }),
  };
}

export function describeInputs(
  { document, catalogue }: Loaded,
  { verbose = false, query, ...page }: InputsRequest = {},
): { text: string; data: object } {
  const all = listParameters(document, catalogue);
  const matches = matcher(query);
  const main = all.filter((input) => input.primary);
  const wanted = (verbose || query || main.length === 0 ? all : main).filter(({ key, paths, role, label, nodeClass }) =>
    matches([key, ...paths, role, label, nodeClass].join(" ")),
  );
  const { items, more } = pageOf(wanted, page, verbose ? 80 : 30);
  const derived = derivedKeys(all.map(({ key }) => key));
  const hidden = query ? 0 : all.length - wanted.length;
  const examples = items.filter(({ value }) => value !== undefined).slice(0, EXAMPLES);
  const groups = Map.groupBy(all, ({ group }) => group);
  return {
    text: lines(
      items.length ? "Override keys:" : `No input${query ? ` matches ${quote(query)}` : "s to override"}.`,
      ...items.map((input) => inputLine(input, verbose)),
      !query && derived.length && `Also: ${derived.join(", ")}.`,
      more,
      hidden && `verbose or query shows ${hidden} more.`,
    ),
    data: {
      editable_inputs: items.map((input) => inputData(input, verbose)),
      input_groups: Object.fromEntries(Array.from(groups, ([group, inputs]) => [group, inputs.length])),
      preferred_override_paths: [...main.map(({ key }) => key), ...derived],
      override_examples: Object.fromEntries(examples.map(({ key, value }) => [key, preview(value)])),
    },
  };
}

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
