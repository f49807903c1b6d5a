// Every model file that a prompt names: in a dropdown, or in a row of a LoRA stack.
import { type Catalogue, choicesOf } from "./catalogue.ts";
import { LORA_ROWS, loraRowsIn } from "./nodes/lora-rows.ts";
import type { Prompt, PromptNode } from "./prompt.ts";
import { declaredInputs, optionsOf } from "./validate/declared.ts";
import { isModelFile, unwrap } from "./validate/values.ts";

export interface NamedModel {
  node: string;
  class_type: string;
  input: string;
  /** With its extension, also where the node leaves that out. */
  name: string;
  /** The files that the server offers for this place, where that is known. */
  choices?: unknown[];
  inRow?: true;
}

/** The class whose dropdown lists the server's LoRAs. */
const LORA_LISTER = "LoraLoader";

/** The further classes that a catalogue needs for the rows of these classes to be checked. */
export function listersFor(types: string[]): string[] {
  return types.some((type) => LORA_ROWS.has(type)) ? [LORA_LISTER] : [];
}

export function installedLoras(catalogue: Catalogue): unknown[] | undefined {
  const spec = catalogue.get(LORA_LISTER)?.input.required?.lora_name;
  return spec && choicesOf(spec);
}

/** The file that a name without folder or extension stands for. */
function withExtension(name: string, choices: unknown[] = []): string {
  const stem = (path: unknown): string => String(path).replace(/^.*[/\\]/, "");
  const found = choices.find((choice) => stem(choice).replace(/\.\w+$/, "") === stem(name));
  return String(found ?? (isModelFile(name) ? name : `${name}.safetensors`));
}

/** The LoRAs in a node's rows that are switched on. */
export function modelsInRows(node: string, { class_type, inputs }: PromptNode, catalogue: Catalogue): NamedModel[] {
  const shape = LORA_ROWS.get(class_type);
  if (!shape) return [];
  const choices = installedLoras(catalogue);
  return Object.entries(inputs).flatMap(([input, value]) =>
    loraRowsIn(class_type, input, unwrap(value)).map((row): NamedModel => {
      const name = withExtension(String(row[shape.name]), choices);
      return { node, class_type, input, name, choices, inRow: true };
    }),
  );
}

export function modelsIn(prompt: Prompt, catalogue: Catalogue): NamedModel[] {
  return Object.entries(prompt).flatMap(([id, node]) => {
    const def = catalogue.get(node.class_type);
    const listed = Object.entries(node.inputs).flatMap(([input, name]) => {
      if (!isModelFile(name)) return [];
      const spec = def && declaredInputs(def, node.inputs).get(input)?.spec;
      // Free text may hold a model's name without loading it.
      if (spec?.[0] === "STRING") return [];
      return { node: id, class_type: node.class_type, input, name, choices: spec && optionsOf(spec) };
    });
    return [...listed, ...modelsInRows(id, node, catalogue)];
  });
}
