// The loras override, the check before a run, and auto:, by what the server receives.
import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkpoint, controlNet, loraOf, qwen3, unet, unetLora, vae, WAN_14B, withModels, Z_IMAGE } from "./files.ts";

const node = (class_type, inputs) => ({ class_type, inputs });
const sampler = (model, more) =>
  node("KSampler", {
    model,
    positive: ["2", 0],
    negative: ["3", 0],
    latent_image: ["4", 0],
    seed: 1,
    steps: 1,
    cfg: 1,
    sampler_name: "euler",
    scheduler: "simple",
    denoise: 1,
    ...more,
  });

const graph = (more = {}, from = "1") => ({
  1: node("CheckpointLoaderSimple", { ckpt_name: "xl.safetensors" }),
  2: node("CLIPTextEncode", { clip: [from, 1], text: "a fox" }),
  3: node("CLIPTextEncode", { clip: [from, 1], text: "blurry" }),
  4: node("EmptyLatentImage", { width: 64, height: 64, batch_size: 1 }),
  5: sampler([from, 0]),
  6: node("VAEDecode", { samples: ["5", 0], vae: ["1", 2] }),
  7: node("SaveImage", { images: ["6", 0], filename_prefix: "x" }),
  ...more,
});

const WAN_LORA = loraOf({ lora_unet_blocks_0_cross_attn_k: [5120, 5120] });
const FILES = {
  "checkpoints/xl.safetensors": checkpoint(unet(2048)),
  "checkpoints/old.safetensors": checkpoint(unet(768)),
  "loras/styles/ink.safetensors": { __metadata__: { "modelspec.trigger_phrase": "inky lines" }, ...unetLora(2048) },
  "loras/clay.safetensors": unetLora(2048),
  "loras/small.safetensors": unetLora(768),
  "loras/liar.safetensors": { __metadata__: { ss_base_model_version: "flux1" }, ...loraOf({ novel: [8, 8] }) },
  "diffusion_models/a_high_noise.safetensors": WAN_14B,
  "diffusion_models/a_low_noise.safetensors": WAN_14B,
  "diffusion_models/z.safetensors": Z_IMAGE,
  "loras/danceHigh.safetensors": WAN_LORA,
  "loras/dance-LN.safetensors": WAN_LORA,
  "loras/glow.safetensors": WAN_LORA,
  "vae/four.safetensors": vae(4),
  "vae/sixteen.safetensors": vae(16),
  "controlnet/old.safetensors": controlNet(768),
  "controlnet/xl.safetensors": controlNet(2048),
  "text_encoders/four.safetensors": qwen3(2560),
  "text_encoders/eight.safetensors": qwen3(4096),
};

const CLASSES = {
  LoraLoaderModelOnly: [{ model: ["MODEL"], lora_name: [[]], strength_model: ["FLOAT"] }, ["MODEL"]],
  UNETLoader: [{ unet_name: [[]] }, ["MODEL"]],
  VAELoader: [{ vae_name: [[]] }, ["VAE"]],
  CLIPLoader: [{ clip_name: [[]] }, ["CLIP"]],
  ControlNetLoader: [{ control_net_name: [[]] }, ["CONTROL_NET"]],
  ControlNetApply: [{ conditioning: ["CONDITIONING"], control_net: ["CONTROL_NET"] }, ["CONDITIONING"]],
  "Power Lora Loader (rgthree)": [{ model: ["MODEL"], clip: ["CLIP"] }, ["MODEL", "CLIP"], "custom_nodes.rgthree"],
  "Lora Loader (LoraManager)": [
    { model: ["MODEL"], clip: ["CLIP"], text: ["AUTOCOMPLETE_TEXT_LORAS"], loras: ["LORAS"] },
    ["MODEL", "CLIP"],
    "custom_nodes.manager",
  ],
  LoadLoraModel: [
    {
      model: ["MODEL"],
      loras: [
        "COMFY_DYNAMICGROUP_V3",
        {
          min: 1,
          max: 50,
          template: {
            required: {
              lora_name: [["clay.safetensors", "styles/ink.safetensors"]],
              strength: ["FLOAT", { default: 1 }],
            },
          },
        },
      ],
    },
    ["MODEL"],
  ],
  ImpactWildcardEncode: [
    { model: ["MODEL"], clip: ["CLIP"], text: ["STRING", { multiline: true }] },
    ["CONDITIONING"],
    "custom_nodes.impact",
  ],
};

/** Runs a graph, and gives the reply with what was sent. */
async function run(prompt, overrides = {}, more = {}) {
  const { mock, call, workspace } = await withModels(FILES);
  for (const [name, [required, output, python_module = "nodes"]] of Object.entries(CLASSES))
    mock.nodes.add(name, { input: { required }, output, python_module });
  writeFileSync(join(workspace, "graph.json"), JSON.stringify(prompt));
  const reply = await call("workflow_run", { workflow_ref: "graph.json", overrides, await: false, ...more });
  return { ...reply, sent: mock.submitted[0]?.prompt, all: mock.submitted.map((job) => job.prompt) };
}

/** The LoRA loaders on the way to an input, as `name strength`, in order of name. */
function chain(prompt, id, input) {
  const { inputs } = prompt[prompt[id].inputs[input][0]];
  const before = inputs[input] ? chain(prompt, prompt[id].inputs[input][0], input) : [];
  return inputs.lora_name ? [...before, `${inputs.lora_name} ${inputs[`strength_${input}`]}`].sort() : before;
}

test.each([
  [["ink:0.8", "clay"]],
  ["styles/ink:0.8, CLAY.safetensors"],
  ['["ink:0.8","clay"]'],
  [[{ name: "ink", strength: "0.8" }, { name: "clay" }]],
  [{ ink: 0.8, clay: 1 }],
  ["<lora:ink:0.8> <lora:clay:1>"],
])("loras %j go on the model and its text encoder", async (loras) => {
  const { sent } = await run(graph(), { loras });
  const wanted = ["clay.safetensors 1", "styles/ink.safetensors 0.8"];
  expect([chain(sent, 5, "model"), chain(sent, 2, "clip"), chain(sent, 3, "clip")]).toEqual([wanted, wanted, wanted]);
});

test("the workflow's own LoRAs stay, and one that is there already only takes the strength", async () => {
  const own = {
    9: node("LoraLoader", {
      model: ["1", 0],
      clip: ["1", 1],
      lora_name: "clay.safetensors",
      strength_model: 0.3,
      strength_clip: 0.3,
    }),
  };
  expect(chain((await run(graph(own, "9"), { loras: ["ink"], lora_strength: 0.5 })).sent, 5, "model")).toEqual([
    "clay.safetensors 0.5",
    "styles/ink.safetensors 1",
  ]);
  expect(chain((await run(graph(own, "9"), { loras: ["clay:0.9:0.1"] })).sent, 2, "clip")).toEqual([
    "clay.safetensors 0.1",
  ]);
});

test.each([
  [["inq"], 'is not installed. Nearest: "'],
  [["ink:strong"], "takes a number as the strength"],
  [["ink@low"], 'This workflow has @1 ("xl.safetensors")'],
  [7, "takes a list"],
])("loras %j queue nothing", async (loras, cause) => {
  const { text, sent } = await run(graph(), { loras });
  expect([text.includes(cause) || text, sent]).toEqual([true, undefined]);
});

test("tags in a prompt load LoRAs and leave the text, unless a node reads them", async () => {
  const positive_prompt = "a fox, <lora:ink:0.7>, inky lines <LORA:clay>";
  const { sent, text } = await run(graph(), { positive_prompt });
  expect(sent[2].inputs.text).toBe("a fox, inky lines");
  expect(chain(sent, 5, "model")).toEqual(["clay.safetensors 1", "styles/ink.safetensors 0.7"]);
  expect(text).not.toContain("trigger");
  const reading = await run(graph({ 2: node("ImpactWildcardEncode", { model: ["1", 0], clip: ["1", 1], text: "" }) }), {
    positive_prompt,
  });
  expect([reading.sent[2].inputs.text, chain(reading.sent, 5, "model")]).toEqual([positive_prompt, []]);
});

test("a saved tag is sent as it stands, and pointed out", async () => {
  const { sent, text } = await run(graph({ 2: node("CLIPTextEncode", { clip: ["1", 1], text: "<lora:gone:1>" }) }));
  expect([sent[2].inputs.text, text.includes("tags that no node reads")]).toEqual(["<lora:gone:1>", true]);
});

test("a stack node is filled", async () => {
  const links = { model: ["1", 0], clip: ["1", 1] };
  const power = node("Power Lora Loader (rgthree)", {
    ...links,
    lora_1: { on: false, lora: "clay.safetensors", strength: 0.2 },
  });
  const { sent } = await run(graph({ 9: power }, "9"), { loras: ["ink:0.8", "clay:0.5"] });
  expect(sent[9].inputs).toMatchObject({
    lora_1: { on: true, strength: 0.5 },
    lora_2: { on: true, lora: "styles/ink.safetensors", strength: 0.8 },
  });
  const manager = node("Lora Loader (LoraManager)", { ...links, text: "", loras: { __value__: [] } });
  const managed = (await run(graph({ 9: manager }, "9"), { loras: ["ink:0.8"] })).sent;
  expect(managed[9].inputs).toMatchObject({
    text: "<lora:styles/ink:0.8>",
    loras: { __value__: [{ name: "styles/ink", strength: 0.8, active: true }] },
  });
  const group = node("LoadLoraModel", {
    model: ["1", 0],
    "loras.0.lora_name": "clay.safetensors",
    "loras.0.strength": 1,
  });
  const grouped = (await run(graph({ 9: group, 5: sampler(["9", 0]) }), { loras: ["ink:0.8"] })).sent;
  expect(grouped[9].inputs).toEqual({
    ...group.inputs,
    "loras.1.lora_name": "styles/ink.safetensors",
    "loras.1.strength": 0.8,
  });
  expect([sent, managed, grouped].map((prompt) => Object.keys(prompt).length)).toEqual([8, 8, 8]);
});

test("a Power Lora Loader saved by the editor keeps each row's two strengths", async () => {
  const type = "Power Lora Loader (rgthree)";
  const { call, mock } = await withModels(FILES);
  mock.nodes.add(type, { input: { required: CLASSES[type][0] }, output: CLASSES[type][1] });
  await call("insert_node", { workflow_ref: "auto:text-to-image/xl", node_class: type, save_as: "a.json" });
  const loras = ["clay:0.4", "ink:0.8:0.3", "liar:0.5", "clay:0.4:0.2"];
  await call("workflow_run", { workflow_ref: "a.json", overrides: { loras }, await: false });
  const { inputs } = Object.values(mock.submitted[0].prompt).find(({ class_type }) => class_type === type);
  const strengths = [1, 2, 3].map((row) => `${inputs[`lora_${row}`].strength}:${inputs[`lora_${row}`].strengthTwo}`);
  expect(strengths).toEqual(["0.4:0.2", "0.8:0.3", "0.5:0.5"]);
});

const twoModels = (first, second) =>
  graph({ 10: first, 11: second, 8: sampler(["10", 0]), 5: sampler(["11", 0], { latent_image: ["8", 0] }) });

test("of two models, a LoRA goes on the one that its shapes, its name or the caller picks", async () => {
  const [high, low] = ["high", "low"].map((noise) => node("UNETLoader", { unet_name: `a_${noise}_noise.safetensors` }));
  const { sent } = await run(twoModels(high, low), { loras: ["danceHigh", "dance-LN", "glow:0.5"] });
  expect(chain(sent, 8, "model")).toEqual(["danceHigh.safetensors 1", "glow.safetensors 0.5"]);
  expect(chain(sent, 5, "model")).toEqual(["dance-LN.safetensors 1", "glow.safetensors 0.5"]);
  const picked = (await run(twoModels(high, low), { loras: ["glow@low"] })).sent;
  expect([chain(picked, 8, "model"), chain(picked, 5, "model")]).toEqual([[], ["glow.safetensors 1"]]);
  const [old, xl] = ["old", "xl"].map((name) => node("CheckpointLoaderSimple", { ckpt_name: `${name}.safetensors` }));
  const mixed = (await run(twoModels(old, xl), { loras: ["clay", "small"] })).sent;
  expect([chain(mixed, 8, "model"), chain(mixed, 5, "model")]).toEqual([
    ["small.safetensors 1"],
    ["clay.safetensors 1"],
  ]);
});

test("a sweep varies the LoRAs", async () => {
  const { all } = await run(graph(), {}, { sweep: { loras: [["ink:0.5"], ["clay"], []] } });
  expect(all.map((prompt) => chain(prompt, 5, "model").join()).sort()).toEqual([
    "",
    "clay.safetensors 1",
    "styles/ink.safetensors 0.5",
  ]);
});

const withVae = (vae_name) =>
  graph({ 9: node("VAELoader", { vae_name }), 6: node("VAEDecode", { samples: ["5", 0], vae: ["9", 0] }) });
const withControl = (control_net_name) =>
  graph({
    9: node("ControlNetLoader", { control_net_name }),
    10: node("ControlNetApply", { conditioning: ["2", 0], control_net: ["9", 0] }),
    5: sampler(["1", 0], { positive: ["10", 0] }),
  });
const withEncoder = (clip_name) =>
  graph({
    9: node("CLIPLoader", { clip_name }),
    10: node("UNETLoader", { unet_name: "z.safetensors" }),
    2: node("CLIPTextEncode", { clip: ["9", 0], text: "" }),
    5: sampler(["10", 0]),
  });
const withLora = (lora_name) =>
  graph({ 9: node("LoraLoaderModelOnly", { model: ["1", 0], lora_name, strength_model: 1 }), 5: sampler(["9", 0]) });

test.each([
  ["LoRA", withLora, "small", "clay"],
  ["VAE", withVae, "sixteen", "four"],
  ["ControlNet", withControl, "old", "xl"],
  ["text encoder", withEncoder, "eight", "four"],
])("a %s that cannot fit is refused, with one that does", async (kind, make, wrong, right) => {
  const { text, sent } = await run(make(`${wrong}.safetensors`));
  expect(sent).toBeUndefined();
  expect(text).toMatch(
    new RegExp(`The ${kind} "${wrong}.safetensors".*cannot fit.*Installed, and fit: .*"${right}.safetensors"`),
  );
  expect((await run(make(`${right}.safetensors`))).sent).toBeDefined();
});

test("metadata, or a LoRA at no strength, never refuses", async () => {
  const { text, sent } = await run(withLora("liar.safetensors"));
  expect([Boolean(sent), text.includes("seems made for Flux.1")]).toEqual([true, true]);
  expect((await run(withLora("small.safetensors"), { lora_strength: 0 })).sent).toBeDefined();
});

test("a trigger word that the prompt lacks is mentioned, and never added", async () => {
  const { text, sent } = await run(graph(), { loras: ["ink"], positive_prompt: "pinky lines" });
  expect(text).toContain('trigger words that the prompt lacks: "inky lines"');
  expect(sent[2].inputs.text).toBe("pinky lines");
});

test("auto: goes by what a checkpoint is, not by its name", async () => {
  const { mock, call } = await withModels({
    "checkpoints/a_sdxl.safetensors": checkpoint(unet(2048, 9)),
    "checkpoints/flux_video_mix.safetensors": checkpoint(unet(2048)),
  });
  await call("workflow_run", { workflow_ref: "auto:text-to-image", await: false });
  const [{ prompt }] = mock.submitted;
  expect([prompt[1].inputs.ckpt_name, prompt[4].inputs.width]).toEqual(["flux_video_mix.safetensors", 1024]);
});
