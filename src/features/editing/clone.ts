// `save_workflow`: a copy of any workflow, with overrides, as a file here or on the server.

import { Refusal } from "../../base/errors.ts";
import { type JsonObject, stringifyJson } from "../../base/json.ts";
import { listSome } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import { type Opened, parseFrom } from "../../services/opened.ts";
import { safeFileName } from "../../services/workspace.ts";
import { addedClasses, applyOverrides, type Prepared } from "../../workflow/parameters/index.ts";
import { nodeTypes } from "../../workflow/read.ts";
import { varyingInputs } from "../../workflow/varying.ts";
import { type Loaded, withLoaded } from "../library/load.ts";
import { openWorkflow } from "../library/open.ts";
import { loraFits } from "../models/preflight.ts";
import { Inputs } from "../runs/inputs.ts";
import { type Place, placeAt, readFrom, taken } from "./place.ts";
import { saveText } from "./save.ts";
import { type Format, freshText, savedJson, textLike } from "./save-text.ts";

export interface CloneRequest {
  workflow_ref?: string;
  /** A workflow's JSON, in place of a reference. */
  graph?: JsonObject;
  overrides: Record<string, unknown>;
  output_file_name?: string;
  format?: Format;
  overwrite?: boolean;
}

export interface Cloned extends Pick<Prepared, "applied" | "notes"> {
  ref: string;
  format: Format;
  /** Inputs that vary from run to run in the source, and that API format has fixed at one value. */
  frozen: string[];
  /** The workflow as it was saved. */
  saved: Loaded;
}

const SHOWN_PROBLEMS = 10;

/** `template:flux` becomes `flux-copy.json`. */
function copyName(ref: string): string {
  // One letter before the colon is a Windows drive.
  const name = safeFileName(ref.replace(/^\w{2,}:(?=.)/, ""));
  const stem = name.replace(/\.\w{2,11}$|_$/, "");
  return `${stem}-copy.json`;
}

function chooseFormat(asked: Format | undefined, place: Place, replaced: Format | undefined): Format {
  // Saving over the source must not throw its layout away unasked.
  if (!place.onServer) return asked ?? replaced ?? "api";
  if (asked !== "api") return "ui";
  throw new Refusal("unsupported", 'The editor cannot open API format from the server. Use format "ui".');
}

/** Uploads nothing: files that the overrides name are only gathered in `inputs`. */
async function withOverrides(
  opened: Opened,
  overrides: CloneRequest["overrides"],
  inputs: Inputs,
  context: Context,
): Promise<Prepared & Loaded> {
  const apply = async ({ document, catalogue }: Loaded): Promise<Prepared & Loaded> => {
    const prepared = await applyOverrides(document, catalogue, {
      overrides,
      ...inputs.optionsFor(catalogue),
      loraFits: loraFits(context),
    });
    return { ...prepared, catalogue };
  };
  const added = addedClasses(overrides);
  const result = await withLoaded(opened, context, apply, ({ problems }) => problems.length > 0, added);
  if (result.problems.length === 0) return result;
  const bullets = result.problems.map(({ message }) => `- ${message}`);
  throw new Refusal("invalid_argument", `Nothing was saved.\n${listSome(bullets, SHOWN_PROBLEMS, "\n")}`);
}

async function sourceOf({ workflow_ref, graph }: CloneRequest, context: Context): Promise<Opened> {
  if (!graph) return openWorkflow(workflow_ref, context);
  if (workflow_ref) throw new Refusal("invalid_argument", "Give a workflow_ref or a graph, not both.");
  return { ref: "graph", file: parseFrom("graph", stringifyJson(graph)) };
}

export async function cloneWorkflow(request: CloneRequest, context: Context): Promise<Cloned> {
  const { overrides, overwrite } = request;
  const opened = await sourceOf(request, context);
  const place = await placeAt(request.output_file_name ?? copyName(opened.ref), context);
  const read = await readFrom(place, opened, context);
  // A pasted graph has no other copy, and API format cannot hold an empty one.
  const keepsFormat = read !== undefined || request.graph || nodeTypes(opened.file).length === 0;
  const format = chooseFormat(request.format, place, keepsFormat ? opened.file.format : undefined);

  const inputs = new Inputs(context);
  const prepare = async () => {
    const result = await withOverrides(opened, overrides, inputs, context);
    return { ...result, json: savedJson(result.document, result.catalogue, opened.file, format) };
  };
  // Whatever can refuse the save comes before the uploads.
  let result = await prepare();
  if (inputs.files.size && !overwrite && (await place.read()) !== undefined) throw taken(place);
  const wasRenamed = await inputs.send();
  if (wasRenamed) result = await prepare();

  const { document, catalogue, json, applied, notes } = result;
  const text = read !== undefined && format === opened.file.format ? textLike(read, json) : freshText(json);
  await saveText(place, text, { overwrite, read }, context);
  const frozen = format === "api" ? varyingInputs(document, catalogue) : [];
  return { ref: place.ref, format, applied, notes, frozen, saved: { document, catalogue } };
}
