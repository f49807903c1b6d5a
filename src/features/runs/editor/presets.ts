// Custom-Scripts puts a preset from the person's browser in place of `@name`, in any node's text.
import { quote } from "../../../base/text.ts";
import type { Comfy } from "../../../services/comfy/index.ts";
import type { Note } from "../../../workflow/problem.ts";
import type { Prompt } from "../../../workflow/prompt.ts";

const PRESET = /(?<!\w)@[\w-]+/;
const NODE_OF_THE_PACK = "ShowText|pysssss";

/** Only a note, as most such words are no preset: some models' prompts name artists that way. */
export async function presetNotes(prompt: Prompt, { catalogue }: Comfy): Promise<Note[]> {
  const [found] = Object.entries(prompt).flatMap(([node, { inputs }]) =>
    Object.entries(inputs).flatMap(([input, value]) => {
      const word = typeof value === "string" && PRESET.exec(value)?.[0];
      return word ? { node, input, word } : [];
    }),
  );
  if (!found || (await catalogue.of([NODE_OF_THE_PACK])).get(NODE_OF_THE_PACK) === undefined) return [];
  const { node, input, word } = found;
  const message = `Node ${node}: ${quote(word, 40)} is sent as written. If it is a Custom-Scripts preset, only canvas: fills it in.`;
  return [{ code: "unchecked_nodes", node, input, message }];
}
