import { snapshots } from "../support/replies.ts";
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
  "an unknown name": () => once("get_workflow", { workflow_ref: "server:text-to-imgae" }),
  "an absent file": () => once("get_workflow", { workflow_ref: "absent.json" }),
  "a file that is not JSON": () => ofFile("{ nodes"),
  "JSON that is no workflow": () => ofFile({ name: "a" }),
});
