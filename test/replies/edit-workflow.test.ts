import { snapshots } from "../support/replies.ts";
import { IMAGE_TO_IMAGE, once, onFile, TEXT_TO_IMAGE, withFile } from "./setup.ts";

const STEPS = { op: "set", node: "3", values: { steps: 5 } };
const PACK = { op: "pack", nodes: ["3", "8"], title: "Draw" };
const edit = (...operations) => onFile("edit_workflow", { operations });

/** The reply to the second of two edits. */
async function after(first, second) {
  const { onFile } = await withFile();
  await onFile("edit_workflow", { operations: [first] });
  return onFile("edit_workflow", { operations: [second] });
}

snapshots({
  set: () => edit(STEPS),
  "set, as overrides": () => edit({ op: "set", values: { positive_prompt: "a fox" } }),
  "set a title and a mode": () => edit({ op: "set", node: "7", title: "Avoid", mode: "muted" }),
  "add and connect": () =>
    edit({ op: "add", node_class: "PreviewImage", as: "peek" }, { op: "connect", source: "decoder", target: "peek" }),
  insert: () => edit({ op: "insert", node_class: "ImageScaleBy", source: "8" }),
  "insert a blueprint": () => edit({ op: "insert", workflow_ref: "blueprint:Image Upscale (Lanczos)" }),
  "add a workflow": () => edit({ op: "add", workflow_ref: IMAGE_TO_IMAGE }),
  "an unknown blueprint": () => edit({ op: "add", workflow_ref: "blueprint:upscale" }),
  "add with inputs": () => edit({ op: "add", node_class: "PreviewImage", inputs: { images: "decoder" } }),
  duplicate: () => edit({ op: "duplicate", group: "prompts" }),
  remove: () => edit({ op: "remove", node: "7" }),
  disconnect: () => edit({ op: "disconnect", target: "3.negative" }),
  move: () => edit({ op: "move", node: "9", by: [40, 0] }),
  group: () => edit({ op: "group", nodes: ["6", "7"], title: "Words" }),
  ungroup: () => after({ op: "group", nodes: ["6", "7"], title: "Words" }, { op: "ungroup", group: "Words" }),
  arrange: () => edit({ op: "arrange" }),
  align: () => edit({ op: "align", nodes: ["4", "5"], edge: "left" }),
  pack: () => edit(PACK),
  unpack: () => after(PACK, { op: "unpack", node: "Draw" }),
  promote: () => after(PACK, { op: "promote", target: "KSampler.cfg" }),
  undo: () => after(STEPS, { op: "undo" }),
  "nothing to undo": () => edit({ op: "undo" }),
  "nothing changes": () => after(STEPS, STEPS),
  "an unknown node": () => edit(STEPS, { op: "remove", node: "99" }),
  "a copy": () => once("edit_workflow", { workflow_ref: TEXT_TO_IMAGE, operations: [STEPS], save_as: "copy.json" }),
  "a saved workflow, without overwrite": () =>
    once("edit_workflow", { workflow_ref: TEXT_TO_IMAGE, operations: [STEPS] }),
  "a template": () => once("edit_workflow", { workflow_ref: "template:default/default", operations: [STEPS] }),
});
