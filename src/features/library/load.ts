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

/** A reply may cut a key too short for its shape to show, so those are learnt while they are whole too. */
export function learnSecrets({ document, catalogue }: Loaded, { settings }: Context): void {
  rememberSecrets(settings, [...secretsInDocument(document, catalogue), ...shapedIn(stringifyJson(document))]);
}

/**
 * Runs `use` on the workflow. If that refuses or `isBad` says so while the definitions came from the cache,
 * it runs again on fresh ones, so it must have no effects that cannot be repeated.
 */
export function withLoaded<T>(
  { file, ran }: Opened,
  context: Context,
  use: (loaded: Loaded) => T | Promise<T>,
  isBad: (result: T) => boolean,
  /** Classes that `use` may add to the graph. */
  moreTypes: readonly string[] = [],
): Promise<T> {
  const types = [...nodeTypes(file), ...(ran ? nodeTypes({ format: "api", prompt: ran }) : []), ...moreTypes];
  return context.comfy.catalogue.checked(
    [...types, ...listersFor(types)],
    async (classes) => {
      const saved = toDocument(file, classes);
      const catalogue = await withFrontend(classes, saved, context.comfy);
      const document = ran ? reconcile(saved, ran, catalogue) : saved;
      learnSecrets({ document, catalogue }, context);
      return use({ document, catalogue });
    },
    isBad,
  );
}
