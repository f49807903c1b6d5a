// How two workflows differ in what they would run. Layout, titles and notes do not count.
import type { Context } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import { type Difference, diffPrompts } from "../../workflow/diff.ts";
import { Draft } from "../../workflow/parameters/draft.ts";
import type { Prompt } from "../../workflow/prompt.ts";
import { type Loaded, withLoaded } from "../library/load.ts";

/** The prompt with each text as it is saved, so that `{a|b}` and `%date%` compare as written. */
function savedPrompt({ document, catalogue }: Loaded): Prompt {
  const draft = new Draft(document, catalogue);
  const { wiring } = draft;
  const { prompt } = wiring.compiled;
  for (const port of wiring.portsOf(Object.keys(prompt))) {
    const source = wiring.source(port);
    if (source && typeof wiring.value(port) === "string") wiring.node(port.node).inputs[port.input] = draft.get(source);
  }
  return prompt;
}

export async function compareWorkflows(before: Opened, after: Opened, context: Context): Promise<Difference[]> {
  const read = (opened: Opened): Promise<Prompt> => withLoaded(opened, context, savedPrompt, () => false);
  return diffPrompts(...(await Promise.all([read(before), read(after)])));
}
