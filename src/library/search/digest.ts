// The searchable facts of a workflow that no gallery describes.
import { graphsOf, MODE, type WorkflowFile } from "../../workflow/document.ts";
import type { Entry } from "./entry.ts";
import { shapeOf, taskOf } from "./shape.ts";

export type Digest = Pick<Entry, "takes" | "makes" | "tasks" | "models" | "about">;

const MODEL_FILE = /\.(safetensors|sft|gguf|ckpt|pth?|bin|onnx)$/i;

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
  const shape = shapeOf(nodes.map((node) => node.type));
  return {
    ...shape,
    tasks: [taskOf(shape)],
    models: [
      ...new Set(values.filter((value): value is string => typeof value === "string" && MODEL_FILE.test(value))),
    ],
    about: [
      ...new Set([...nodes.flatMap(({ type, title }) => [type, title]), ...groups.map(({ title }) => title)]),
    ].join(" "),
  };
}
