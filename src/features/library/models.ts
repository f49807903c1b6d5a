// The checkpoints and diffusion models that a workflow samples with.
import type { Context } from "../../services/context.ts";
import { Draft } from "../../workflow/parameters/draft.ts";
import { distinctRoots, type ModelFile } from "../../workflow/parameters/model-flow.ts";
import { write } from "../../workflow/parameters/overrides.ts";
import { respellings } from "../../workflow/parameters/spelling.ts";
import { withLoaded } from "./load.ts";
import { openWorkflow } from "./open.ts";

/** Under the server's names for them. */
export async function modelsOfWorkflow(ref: string, context: Context): Promise<ModelFile[]> {
  return withLoaded(
    await openWorkflow(ref, context),
    context,
    ({ document, catalogue }) => {
      const draft = new Draft(document, catalogue);
      write(draft, draft.wiring, respellings(draft.wiring));
      return distinctRoots(draft.wiring).flatMap(({ file }) => file ?? []);
    },
    (files) => files.length === 0,
  );
}
