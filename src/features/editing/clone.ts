// `save_workflow`: a copy of any workflow, with overrides, as a file here or on the server.

import { Refusal } from "../../base/errors.ts";
import { lines, listSome, quote } from "../../base/text.ts";
import type { Context, Reply } from "../../services/context.ts";
import { safeFileName } from "../../services/workspace.ts";
import { compile } from "../../workflow/compile/index.ts";
import { ADDED_CLASSES, applyOverrides } from "../../workflow/parameters/index.ts";
import { describeInputs } from "../describe/inputs.ts";
import { type Loaded, withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";
import { Inputs } from "../runs/inputs.ts";
import { placeAt, readFrom, taken } from "./place.ts";
import { saveText } from "./save.ts";
import { type Format, freshText, savedJson, textLike } from "./save-text.ts";

export interface CloneRequest {
  workflow_ref?: string;
  overrides: Record<string, unknown>;
  output_file_name?: string;
  format?: Format;
  overwrite?: boolean;
  verbose?: boolean;
}

function nameFor(ref: string): string {
  return `${safeFileName(ref.replace(/^\w{2,}:(?=.)/, "")).replace(/\.\w{2,11}$|_$/, "")}-copy.json`;
}

/** API format has no place for what the editor decides anew before each run. */
function frozenIn({ document, catalogue }: Loaded): string | undefined {
  const [one, other] = [0, 1].map((n) =>
    compile(document, catalogue, { random: () => 0.99 * n, now: new Date(4e10 * n) }),
  );
  const frozen = [...(one?.sources ?? [])].flatMap(([id, sources]) =>
    [...sources].flatMap(([input, { control }]) => {
      const value = one?.prompt[id]?.inputs[input];
      const varies = typeof value === "string" && value !== other?.prompt[id]?.inputs[input];
      return varies || control === "randomize" ? `${id}.${input}` : [];
    }),
  );
  return frozen.length ? `API format fixes ${listSome(frozen, 5)} at one value; format "ui" lets it vary.` : undefined;
}

export async function cloneWorkflow(request: CloneRequest, context: Context): Promise<Reply> {
  const { overrides, overwrite, verbose } = request;
  const opened = await openWorkflow(request.workflow_ref, context);
  const place = await placeAt(request.output_file_name ?? nameFor(opened.ref), context);
  const read = await readFrom(place, opened, context);
  // Saving over the source must not throw its layout away unasked.
  const format = request.format ?? (place.onServer ? "ui" : read === undefined ? "api" : opened.file.format);
  if (place.onServer && format === "api")
    throw new Refusal("unsupported", 'The editor cannot open API format from the server. Use format "ui".');

  const inputs = new Inputs(context);
  const prepare = async () => {
    const result = await withLoaded(
      opened,
      context,
      async ({ document, catalogue }) => ({
        catalogue,
        ...(await applyOverrides(document, catalogue, {
          overrides,
          upload: (value, kind) => inputs.nameFor(value, kind, catalogue),
        })),
      }),
      ({ problems }) => problems.length > 0,
      Object.keys(overrides).length ? ADDED_CLASSES : [],
    );
    const faults = result.problems.map(({ message }) => `- ${message}`);
    if (faults.length) throw new Refusal("invalid_argument", `Nothing was saved.\n${listSome(faults, 10, "\n")}`);
    return { ...result, json: savedJson(result.document, result.catalogue, opened.file, format) };
  };
  let result = await prepare();
  if (inputs.files.size && !overwrite && (await place.read()) !== undefined) throw taken(place);
  if (await inputs.send()) result = await prepare();

  const { json, applied, notes } = result;
  const text = read !== undefined && format === opened.file.format ? textLike(read, json) : freshText(json);
  await saveText(place, text, { overwrite, read }, context);
  const editable = describeInputs(result, { verbose });
  return {
    text: lines(
      `Saved ${place.ref} (${format === "api" ? "API" : "editor"} format)`,
      applied.length && `Set: ${listSome(applied.map(({ key, value }) => `${key}=${quote(value, 40)}`))}`,
      ...notes.map(({ message }) => message),
      format === "api" && frozenIn(result),
      editable.text,
    ),
    data: { workflow_ref: place.ref, format, applied, ...editable.data },
  };
}
