import { snapshots } from "../support/replies.ts";
import { graphOf } from "../workflow/edit/fixtures.ts";
import { frame, withStyles } from "../workflow/groups/fixtures.ts";
import { colourImage, finished, node, once, saved, setup, TEXT_TO_IMAGE, withFile } from "./setup.ts";

async function ofFile(content, more) {
  const { call, put } = await setup();
  return call("get_workflow", { workflow_ref: put("w.json", content), ...more });
}

snapshots({
  "a saved workflow": () => once("get_workflow", { workflow_ref: TEXT_TO_IMAGE }),
  "a query": () => once("get_workflow", { workflow_ref: TEXT_TO_IMAGE, query: "cfg" }),
  "every input, and the prompt": () =>
    ofFile({ 1: colourImage(0), 2: saved("1") }, { verbose: true, include_prompt: true }),
  "a paid template": () => once("get_workflow", { workflow_ref: "template:default/api_dall_e_3" }),
  "a past run": async () => (await finished()).call("get_workflow", { workflow_ref: "run:last", query: "seed" }),
  "a comparison": async () => {
    const { onFile } = await withFile();
    await onFile("edit_workflow", { operations: [{ op: "set", values: { steps: 5 } }] });
    return onFile("get_workflow", { compare_to: TEXT_TO_IMAGE });
  },
  "a missing node and model": () =>
    ofFile({
      1: node("CheckpointLoaderSimple", { ckpt_name: "absent.safetensors" }),
      2: node("Glow", { model: ["1", 0] }),
      3: saved("2"),
    }),
  "groups with a rule": () => ofFile(withStyles("always one")),
  "a prompt and a model in nodes that are not installed": () =>
    ofFile({
      ...graphOf(
        [1, "Styler", ["a fox in deep snow", "fixed"], {}, { title: "Your prompt" }],
        [2, "Painter", ["painter.safetensors"], { text: [1, 0, "STRING"] }],
        [3, "Polisher", ["polish.pth"], { image: [2, 0, "IMAGE"] }, { mode: 4 }],
        [4, "SaveImage", ["out"], { images: [3, 0, "IMAGE"] }],
      ),
      groups: [frame("Paint", 2), frame("Polish", 3)],
    }),
  "an unknown name": () => once("get_workflow", { workflow_ref: "server:text-to-imgae" }),
  "an absent file": () => once("get_workflow", { workflow_ref: "absent.json" }),
  "a file that is not JSON": () => ofFile("{ nodes"),
  "JSON that is no workflow": () => ofFile({ name: "a" }),
});
