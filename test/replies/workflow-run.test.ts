import { snapshots } from "../support/replies.ts";
import {
  colourImage,
  failing,
  finished,
  held,
  IMAGE_TO_IMAGE,
  node,
  once,
  SEED,
  saved,
  setup,
  solid,
  TEXT_TO_IMAGE,
  whileDown,
} from "./setup.ts";

const run = async (overrides, more, options) => (await setup(options)).run({ ...SEED, ...overrides }, more);
const runGraph = async (graph, more) => (await setup()).runGraph(graph, more);
// Only the server can tell that a file in a subfolder is absent.
const BAD_BRANCH = { 3: node("LoadImage", { image: "sub/absent.png" }), 4: saved("3") };

snapshots({
  done: () => run({ positive_prompt: "a fox" }),
  "done, with a 64-bit seed and no preview": () => run({ seed: "18446744073709551615" }, { max_images: 0 }),
  "done, with a batch": () => runGraph({ 1: colourImage(0, 3), 2: saved("1") }),
  "done, from the cache": async () => (await finished()).run(SEED),
  "done, with nothing kept here": () => run({}, {}, { env: { COMFYUI_DISABLE_WORKSPACE_SAVE: "true" } }),
  "done, with text": async () => {
    const { mock, runGraph } = await setup();
    mock.nodes.add("Caption", { input: {}, output_node: true }, () => ({ ui: { text: ["a red fox"] } }));
    return runGraph({ 1: node("Caption", {}) });
  },
  "done, with an upload": async () => {
    const { call, put } = await setup();
    const overrides = { ...SEED, steps: 1, image: put("cat.png", solid([9, 9, 9], 64)) };
    return call("workflow_run", { workflow_ref: IMAGE_TO_IMAGE, overrides });
  },
  "done, with a mask": async () => {
    const { call, put } = await setup();
    const overrides = { ...SEED, steps: 1, image: put("cat.png", solid([9, 9, 9], 64)), mask: { box: [8, 8, 16, 32] } };
    return call("workflow_run", { workflow_ref: "auto:inpaint", overrides });
  },
  "done, with a branch skipped": () => runGraph({ 1: colourImage(0), 2: saved("1"), ...BAD_BRANCH }),
  "a past run again": async () => (await finished()).call("workflow_run", { workflow_ref: "run:last", set: ["cfg=3"] }),
  "not awaited": async () => (await held()).run({ seed: 8 }, { await: false }),
  "still queued": async () => (await held()).run({ seed: 8 }, { timeout: 0.3 }),
  "a node fails": () => run({}, {}, failing()),
  "the server refuses": () => runGraph(BAD_BRANCH),
  "an unknown override": () => run({ stpes: 3 }),
  "a value out of range": () => run({ cfg: 700 }),
  "an unknown choice": () => run({ sampler_name: "eular" }),
  "a missing model": () => run({ checkpoint: "absent.safetensors" }),
  "a missing node": () => runGraph({ 1: node("Glow", {}), 2: saved("1") }),
  "a missing input file": () => once("workflow_run", { workflow_ref: IMAGE_TO_IMAGE, set: ["image=exmaple.png"] }),
  "no workflow": () => once("workflow_run"),
  "ComfyUI is down": () => whileDown("workflow_run", { workflow_ref: TEXT_TO_IMAGE }),
  "a dry run": () => run({ positive_prompt: "a fox" }, { dry_run: true }),
  "a dry run that finds a fault": () =>
    runGraph({ 1: node("LoadImage", { image: "absent.png" }), 2: saved("1") }, { dry_run: true }),
});
