// What a search needs to know of a workflow, from one compile and no edits.
import type { Catalogue } from "../catalogue.ts";
import { compile } from "../compile/index.ts";
import type { Document } from "../document.ts";
import type { Prompt } from "../prompt.ts";
import { isModelFile, type MediaKind } from "../validate/values.ts";
import { diagnose } from "./diagnose.ts";
import { overrideKeys } from "./list.ts";
import { MASK_LOADER } from "./pictures.ts";
import { mediaAt } from "./roles.ts";
import { respellings } from "./spelling.ts";
import { keyOf, Wiring } from "./wiring.ts";

export interface Survey {
  prompt: Prompt;
  keys: string[];
  /** The kind of each file that it reads, masks aside. Those are the caller's to give, so an absent one is no fault. */
  media: MediaKind[];
  missingTypes: string[];
  missingModels: string[];
  /** Whatever else would stop a run. */
  faults: string[];
  /** The classes that load its models. */
  loaders: string[];
}

export function survey(document: Document, catalogue: Catalogue): Survey {
  const wiring = new Wiring(document, compile(document, catalogue), catalogue);
  const { prompt, missingTypes } = wiring.compiled;
  const respelt = new Set(respellings(wiring).map(({ slot }) => keyOf(slot.use)));
  const problems = diagnose(wiring, [])
    .problems.map(({ node = "", input = "", ...problem }) => ({ ...problem, port: { node, input } }))
    .filter(({ port }) => !respelt.has(keyOf(port)) && !mediaAt(wiring, port))
    .filter(({ port }) => !missingTypes.includes(wiring.node(port.node).class_type));
  const { models = [], faults = [] } = Object.groupBy(problems, ({ code }) =>
    code === "missing_model" ? "models" : "faults",
  );
  const modelPorts = wiring.portsOf(wiring.feeding).filter((port) => isModelFile(wiring.value(port)));
  return {
    prompt,
    keys: overrideKeys(wiring),
    media: wiring.ports.flatMap(
      (port) => (wiring.node(port.node).class_type !== MASK_LOADER && mediaAt(wiring, port)) || [],
    ),
    missingTypes,
    missingModels: [...new Set(models.map(({ value }) => String(value)))],
    faults: faults.map(({ message }) => message),
    loaders: modelPorts.map(({ node }) => wiring.node(node).class_type),
  };
}
