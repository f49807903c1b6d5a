import { expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { easel, mockComfy } from "../support/easel.ts";

const LORAS = Array.from({ length: 5000 }, (_, n) => `styles/lora-${n}.safetensors`);

test("5,000 LoRAs give a count, a sample and a filter", async () => {
  const mock = await mockComfy();
  mock.models.loras = LORAS;
  const { call } = await easel(mock.url);
  for (const [tool, args] of [
    ["list_models", {}],
    ["list_models", { folder: "Lora" }],
    ["inspect_node", { node_class: "LoraLoader" }],
  ]) {
    const { text } = await call(tool, args);
    expect(text).toContain("5000");
    expect(text.length).toBeLessThan(2000);
    expect((await call(tool, { ...args, query: "LORA-4321" })).text).toContain(LORAS[4321]);
  }
});

test("a 110 MiB catalogue can be searched, and does not hold up a run", async () => {
  const mock = await mockComfy();
  const choices = Array.from({ length: 1100 }, (_, n) => `${n}`.padEnd(1024, "x"));
  for (let n = 0; n < 103; n++)
    mock.nodes.add(`Huge${n}`, { input: { required: { pick: [choices] } }, output: ["THING"] });
  const { call } = await easel(mock.url);
  expect((await call("inspect_node", { output_type: "thing" })).data.total).toBe(103);
  await call("workflow_run", { workflow_ref: "text-to-image", set: ["steps=1"] });
  expect(mock.files.output.list()).toHaveLength(1);
});

test("nodes are found by ports and by all of the words", async () => {
  const { call } = await easel((await mockComfy()).url);
  const found = async (args) => (await call("inspect_node", args)).data.nodes.map((node) => node.node_class);
  expect(await found({ input_type: "latent", output_type: "IMAGE" })).toEqual(["VAEDecode"]);
  expect(await found({ query: "save image" })).not.toContain("LoadImage");
  expect((await call("inspect_node", { node_class: "KSamplr" })).text).toContain("Nearest: KSampler");
});

test("members that a dynamic combo's choices share are listed once", async () => {
  const mock = await mockComfy();
  const [size, crop] = [{ size: ["INT", {}] }, { crop: ["BOOLEAN", {}] }];
  const options = Object.entries({ a: size, b: { ...size, ...crop }, c: { ...size, ...crop } });
  const mode = [
    "COMFY_DYNAMICCOMBO_V3",
    { options: options.map(([key, required]) => ({ key, inputs: { required } })) },
  ];
  mock.nodes.add("Resize", { input: { required: { mode } } });
  const { text } = await (await easel(mock.url)).call("inspect_node", { node_class: "Resize" });
  expect(text).toContain('- mode.size: INT\n- mode.crop: BOOLEAN (when mode="b"|"c")\nOutputs');
});

test("status shows the queue, and what is missing", async () => {
  const mock = await mockComfy({ faults: { hold: true } });
  const { call } = await easel(mock.url);
  await call("workflow_run", { workflow_ref: "text-to-image", timeout: 0.2 });
  expect((await call("status")).text).toMatch(
    new RegExp(`running ${mock.submitted[0].prompt_id}.*Manager: not.*install-bridge`, "s"),
  );
});

test("with ComfyUI down, status still names each problem in the settings", async () => {
  const mock = await mockComfy();
  await mock.close();
  const { call, env } = await easel(mock.url, { COMFYUI_USER: "a", COMFYUI_TOOLS: "core,edti" });
  mkdirSync(env.COMFYUI_CONFIG_DIR);
  writeFileSync(join(env.COMFYUI_CONFIG_DIR, "settings.env"), "MOCK=true\n");
  expect((await call("status")).text).toMatch(/^Nothing answers.*Only one of.*Did you mean edit.*has changed/s);
});
