// An opened workflow as a document, together with the node definitions that give it meaning.

import { shapedIn } from "../../base/credentials.ts";
import { stringifyJson } from "../../base/json.ts";
import { rememberSecrets } from "../../base/secrets.ts";
import type { Context } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import type { Document } from "../../workflow/document.ts";
import { listersFor } from "../../workflow/models.ts";
import { nodeTypes, toDocument } from "../../workflow/read.ts";
import { reconcile } from "../../workflow/reconcile.ts";
import { secretsInDocument } from "../../workflow/secrets.ts";
import { withFrontend } from "./frontend.ts";

export interface Loaded {
  /** The opened file's own document: copy it before an edit. */
  document: Document;
  catalogue: Catalogue;
}

/**
 * A reply may cut a key too short for its shape to show, so those are learnt while they are whole too.
 * `source` holds the document's texts. An API file has them in a sixth of the size.
 */
export function learnSecrets({ document, catalogue }: Loaded, { settings }: Context, source: unknown = document): void {
  rememberSecrets(settings, [...secretsInDocument(document, catalogue), ...shapedIn(stringifyJson(source))]);
}

/** A batch plans all its rows from one opened file, which is loaded again only when a definition has changed. */
const lastLoaded = new WeakMap<Opened["file"], Loaded>();

const isSame = (a: Catalogue, b: Catalogue): boolean =>
  a.size === b.size && a.entries().every(([name, definition]) => b.get(name) === definition);

async function load({ file, ran }: Opened, classes: Catalogue, context: Context): Promise<Loaded> {
  const last = lastLoaded.get(file);
  if (last && isSame(last.catalogue, classes)) return last;
  const saved = toDocument(file, classes);
  const catalogue = await withFrontend(classes, saved, context.comfy);
  const loaded = { document: ran ? reconcile(saved, ran, catalogue) : saved, catalogue };
  learnSecrets(loaded, context, [file, ran]);
  lastLoaded.set(file, loaded);
  return loaded;
}

/**
 * Runs `use` on the workflow. If that refuses or `isBad` says so while the definitions came from the cache,
 * it runs again on fresh ones, so it must have no effects that cannot be repeated.
 */
export function withLoaded<T>(
  opened: Opened,
  context: Context,
  use: (loaded: Loaded) => T | Promise<T>,
  isBad: (result: T) => boolean,
  /** Classes that `use` may add to the graph. */
  moreTypes: readonly string[] = [],
): Promise<T> {
  const { file, ran } = opened;
  const types = [...nodeTypes(file), ...(ran ? nodeTypes({ format: "api", prompt: ran }) : []), ...moreTypes];
  return context.comfy.catalogue.checked(
    [...types, ...listersFor(types)],
    async (classes) => use(await load(opened, classes, context)),
    isBad,
  );
}
