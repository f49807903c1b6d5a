// `blueprint:<name>`: one of the server's ready-made subgraphs.
import { Refusal } from "../../../base/errors.ts";
import { nearest, quote } from "../../../base/text.ts";
import { listBlueprints, readBlueprint } from "../../../services/comfy/blueprints.ts";
import type { Context } from "../../../services/context.ts";
import { type Opened, parseFrom } from "../../../services/opened.ts";
import { normalise } from "../../../workflow/parameters/labels.ts";

export async function open(given: string, { comfy: { http } }: Context): Promise<Opened> {
  const all = await listBlueprints(http);
  const alike = all.filter(({ name }) => normalise(name) === normalise(given));
  const found = all.find(({ name }) => name === given) ?? (alike.length === 1 ? alike[0] : undefined);
  const text = found && (await readBlueprint(http, found));
  if (found && text) return { ref: `blueprint:${found.name}`, file: parseFrom(`blueprint:${found.name}`, text) };
  const guesses = nearest(
    given,
    all.map(({ name }) => name),
    4,
  ).map((name) => quote(`blueprint:${name}`));
  const next = guesses.length ? `Nearest: ${guesses.join(", ")}` : "This server has none";
  throw new Refusal("not_found", `There is no blueprint ${quote(given)}. ${next}.`);
}
