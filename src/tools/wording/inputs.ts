// A workflow's editable inputs, as get_workflow and save_workflow report them.
import * as z from "zod";
import { clip, lines, listSome, type PageRequest, pageOf, quote } from "../../base/text.ts";
import type { InputFilter, Inputs } from "../../features/describe/inputs.ts";
import type { Parameter } from "../../workflow/parameters/index.ts";

const text = z.string().optional();
/** A seed's limit is too large for a double. */
const bound = z.unknown().optional();

const inputSchema = z.object({
  path: z.string(),
  paths: z.array(z.string()),
  class_type: z.string(),
  type: z.string(),
  group: z.string(),
  role: text,
  label: text,
  control: text,
  min: bound,
  max: bound,
  computed_by: text,
  value_preview: z.unknown().optional(),
  value: z.unknown().optional(),
  options_count: z.int().optional(),
  options_preview: z.array(z.unknown()).optional(),
  options_truncated: z.boolean().optional(),
});

/** The fields that `describeInputs` adds to a tool's data. */
export const inputsShape = {
  editable_inputs: z.array(inputSchema),
  input_groups: z.record(z.string(), z.int()),
  preferred_override_paths: z.array(z.string()),
  override_examples: z.record(z.string(), z.unknown()),
};

const PREVIEW = 100;
/** Enough for any prompt, but not for a picture that a node pack keeps in a widget. */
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

function inputData(
  { key, nodeClass, value, options, computedBy, primary: _, ...rest }: Parameter,
  verbose: boolean,
): z.infer<typeof inputSchema> {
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
  { all, matching, derivedKeys }: Inputs,
  { verbose = false, query, ...page }: InputFilter & PageRequest = {},
): { text: string; data: z.infer<z.ZodObject<typeof inputsShape>> } {
  const { items, more } = pageOf(matching, page, verbose ? 80 : 30);
  const hidden = query ? 0 : all.length - matching.length;
  const examples = items.filter(({ value }) => value !== undefined).slice(0, EXAMPLES);
  const groups = Map.groupBy(all, ({ group }) => group);
  return {
    text: lines(
      items.length ? "Override keys:" : `No input${query ? ` matches ${quote(query)}` : "s to override"}.`,
      ...items.map((input) => inputLine(input, verbose)),
      !query && derivedKeys.length && `Also: ${derivedKeys.join(", ")}.`,
      more,
      hidden && `verbose or query shows ${hidden} more.`,
    ),
    data: {
      editable_inputs: items.map((input) => inputData(input, verbose)),
      input_groups: Object.fromEntries(Array.from(groups, ([group, inputs]) => [group, inputs.length])),
      preferred_override_paths: [...all.filter(({ primary }) => primary).map(({ key }) => key), ...derivedKeys],
      override_examples: Object.fromEntries(examples.map(({ key, value }) => [key, preview(value)])),
    },
  };
}
