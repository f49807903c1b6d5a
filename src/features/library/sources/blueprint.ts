// `blueprint:<name>`: one of the server's ready-made subgraphs.
import { Refusal } from "../../../base/errors.ts";
import { nearest, quote } from "../../../base/text.ts";
import { listBlueprints, readBlueprint } from "../../../services/comfy/blueprints.ts";
import type { Context } from "../../../services/context.ts";
import { type Opened, parseFrom } from "../../../services/opened.ts";
import { UnknownClass } from "../../../workflow/edit/create.ts";
import { END_CLASSES, standalone } from "../../../workflow/edit/parts/standalone.ts";
import { normalise } from "../../../workflow/parameters/labels.ts";
import { type Loaded, withLoaded } from "../load.ts";

/** On a server that lacks a loader or a save node, it can still be joined to another workflow. */
async function withEnds(opened: Opened, context: Context): Promise<Opened> {
  const complete = ({ document, catalogue }: Loaded) => standalone(document, catalogue);
  try {
    const document = await withLoaded(opened, context, complete, () => false, END_CLASSES);
    return { ...opened, runnable: { format: "ui", document } };
  } catch (error) {
    if (error instanceof UnknownClass) return opened;
    throw error;
  }
}

export async function open(given: string, context: Context): Promise<Opened> {
  const { http } = context.comfy;
  const all = await listBlueprints(http);
  const alike = all.filter(({ name }) => normalise(name) === normalise(given));
  const found = all.find(({ name }) => name === given) ?? (alike.length === 1 ? alike[0] : undefined);
  const text = found && (await readBlueprint(http, found));
  if (found && text) {
    const ref = `blueprint:${found.name}`;
    return withEnds({ ref, file: parseFrom(ref, text) }, context);
  }
  const guesses = nearest(
    given,
    all.map(({ name }) => name),
    4,
  ).map((name) => quote(`blueprint:${name}`));
  const next = guesses.length ? `Nearest: ${guesses.join(", ")}` : "This server has none";
  throw new Refusal("not_found", `There is no blueprint ${quote(given)}. ${next}.`);
}
