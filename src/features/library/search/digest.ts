// The searchable facts of a workflow that no gallery describes.
import { graphsOf, MODE, type WorkflowFile } from "../../../workflow/document.ts";
import { isModelFile } from "../../../workflow/validate/values.ts";
import type { Entry } from "./entry.ts";
import { shapeOf, taskOf } from "./shape.ts";

export type Digest = Pick<Entry, "takes" | "makes" | "tasks" | "models" | "about">;

const SUBGRAPH_ID = /^[\da-f-]{36}$/;

/** Prompts are left out: they say what was drawn once, not what the workflow does. */
export function digestOf(file: WorkflowFile): Digest {
  const nodes =
    file.format === "api"
      ? Object.values(file.prompt).map((node) => ({
          type: node.class_type,
          title: node._meta?.title,
          values: node.inputs,
        }))
      : graphsOf(file.document)
          .flatMap((graph) => graph.nodes)
          .filter(({ mode }) => mode !== MODE.muted && mode !== MODE.bypassed)
          .map(({ type, title, widgets_values }) => ({ type, title, values: widgets_values ?? [] }));
  const groups = file.format === "ui" ? (file.document.groups ?? []) : [];
  const values = nodes.flatMap((node): unknown[] => Object.values(node.values));
  const classes = nodes.map((node) => node.type);
  const shape = shapeOf(classes);
  return {
    ...shape,
    tasks: [taskOf(shape, classes)],
    models: [...new Set(values.filter(isModelFile))],
    about: [
      ...new Set([
        ...nodes.flatMap(({ type, title }) => [SUBGRAPH_ID.test(type) ? "" : type, title]),
        ...groups.map(({ title }) => title),
      ]),
    ].join(" "),
  };
}
