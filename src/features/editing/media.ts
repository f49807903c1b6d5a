// An edit may give a loader a file on this machine, or a past run's. The server needs it under a name of its own.
import { Refusal } from "../../base/errors.ts";
import type { Context } from "../../services/context.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import { compile } from "../../workflow/compile/index.ts";
import type { Document } from "../../workflow/document.ts";
import type { Operation } from "../../workflow/edit/index.ts";
import { applyOverrides } from "../../workflow/parameters/index.ts";
import { mediaKindOf } from "../../workflow/validate/values.ts";
import { Inputs } from "../runs/inputs.ts";
import { isLocalFile } from "../runs/upload.ts";

async function localMediaIn(operations: Operation[], context: Context): Promise<unknown[]> {
  const texts = operations
    .flatMap(({ values = {} }) => Object.values(values))
    .filter((value) => typeof value === "string");
  const isLocal = async (text: string): Promise<boolean> =>
    /^run:/i.test(text) || (/\.\w{2,5}["']?$/.test(text) && isLocalFile(text, context).catch(() => false));
  return (await Promise.all(texts.map(async (text) => ((await isLocal(text)) ? text : [])))).flat();
}

/** The edited document, with such files uploaded and their loaders set to the server's names. */
export async function withMediaUploaded(
  document: Document,
  catalogue: Catalogue,
  operations: Operation[],
  context: Context,
): Promise<Document> {
  const local = await localMediaIn(operations, context);
  if (local.length === 0) return document;
  const loaders = Object.entries(compile(document, catalogue).prompt).flatMap(([id, { class_type, inputs }]) => {
    const { required, optional } = catalogue.get(class_type)?.input ?? {};
    return Object.entries({ ...required, ...optional })
      .filter(([name, spec]) => local.includes(inputs[name]) && mediaKindOf(class_type, name, spec))
      .map(([name]) => [`${id}.${name}`, inputs[name]]);
  });
  const files = new Inputs(context);
  async function named(): Promise<Document> {
    const result = await applyOverrides(document, catalogue, {
      overrides: Object.fromEntries(loaders),
      upload: (value, kind) => files.nameFor(value, kind, catalogue),
    });
    const [problem] = result.problems;
    if (problem) throw new Refusal("invalid_argument", `Nothing was changed. ${problem.message}`);
    return result.document;
  }
  const planned = await named();
  return (await files.send()) ? named() : planned;
}
