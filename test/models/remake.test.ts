// A picture from A1111, Forge or Civitai as a workflow_ref, by what the server receives.
import { expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import * as fc from "fast-check";
import { sketchOf } from "../../src/features/library/sources/remake/graph.ts";
import { samplerOf } from "../../src/features/library/sources/remake/samplers.ts";
import { parseParameters } from "../../src/media/parameters.ts";
import { easel } from "../support/easel.ts";
import { join, png, pngChunk, riffChunk, uint32 } from "../support/pictures.ts";
import { CLIP_L, checkpoint, FLUX_DEV, T5, unet, unetLora, vae, withModels } from "./files.ts";

const uint16 = (value, order = "BE") => uint32(value, order).subarray(...(order === "BE" ? [2] : [0, 2]));

/** A first directory that points to a second, which holds the user comment. */
function exif(text, order, textOrder = "BE") {
  const wide = Buffer.from(text, "utf16le");
  const comment = join("UNICODE\0", textOrder === "BE" ? wide.swap16() : wide);
  const directory = (tag, type, count, value) =>
    join(
      uint16(1, order),
      uint16(tag, order),
      uint16(type, order),
      uint32(count, order),
      uint32(value, order),
      uint32(0),
    );
  const head = join(order === "BE" ? "MM" : "II", uint16(42, order), uint32(8, order));
  return join(head, directory(0x8769, 4, 1, 26), directory(0x9286, 7, comment.length, 44), comment);
}

const jpeg = (block) => join([0xff, 0xd8, 0xff, 0xe1], uint16(block.length + 8), "Exif\0\0", block, [0xff, 0xda, 0, 2]);
const FORMATS = {
  "a.png": (text) => png(1, 1, () => [0, 0, 0], { chunks: [pngChunk("iTXt", "parameters\0\0\0\0\0", text)] }),
  "a.jpg": (text) => jpeg(exif(text, "BE")),
  "intel.jpeg": (text) => jpeg(exif(text, "LE", "LE")),
  "a.webp": (text) => riffChunk("RIFF", "WEBP", riffChunk("EXIF", exif(text, "LE"))),
  "pasted.txt": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`,
};

const FILES = {
  "checkpoints/sd/mix_v1.5.safetensors": checkpoint(unet(768)),
  "diffusion_models/renamed.safetensors": FLUX_DEV,
  "text_encoders/l.safetensors": CLIP_L,
  "text_encoders/t5.safetensors": T5,
  "vae/ae.safetensors": vae(16),
  "vae/crisp.safetensors": vae(4),
  "loras/styles/ink.safetensors": unetLora(768),
  "upscale_models/RealESRGAN_x4plus.pth": "weights",
  "loras/styles/ink.civitai.info": '{"id":55}',
};
const [INT, FLOAT, ANY] = [["INT", { default: 1 }], ["FLOAT", { default: 1 }], ["STRING"]];
const CLASSES = {
  CLIPSetLastLayer: [{ clip: ["CLIP"], stop_at_clip_layer: INT }, "CLIP"],
  LatentUpscaleBy: [{ samples: ["LATENT"], upscale_method: ANY, scale_by: FLOAT }, "LATENT"],
  UpscaleModelLoader: [{ model_name: [["RealESRGAN_x4plus.pth"]] }, "UPSCALE_MODEL"],
  ImageUpscaleWithModel: [{ upscale_model: ["UPSCALE_MODEL"], image: ["IMAGE"] }, "IMAGE"],
  VAELoader: [{ vae_name: [[]] }, "VAE"],
  UNETLoader: [{ unet_name: [[]], weight_dtype: ANY }, "MODEL"],
  DualCLIPLoader: [
    { clip_name1: [["l.safetensors"]], clip_name2: [["t5.safetensors"]], type: ANY, device: ANY },
    "CLIP",
  ],
  EmptySD3LatentImage: [{ width: INT, height: INT, batch_size: INT }, "LATENT"],
  FluxGuidance: [{ conditioning: ["CONDITIONING"], guidance: FLOAT }, "CONDITIONING"],
  ConditioningZeroOut: [{ conditioning: ["CONDITIONING"] }, "CONDITIONING"],
};

/** `fed(node, input)` is the node that feeds it, and `last` the sampler whose picture is saved. */
async function remake(text, { name = "a.png", overrides = {}, ...more } = {}) {
  const s = await withModels(FILES);
  for (const [type, [required, output]] of Object.entries(CLASSES))
    s.mock.nodes.add(type, { input: { required }, output: [output], python_module: "nodes" });
  writeFileSync(joinPath(s.workspace, name), FORMATS[name](text));
  const reply = await s.call("workflow_run", { workflow_ref: name, overrides, await: false, ...more });
  const sent = s.mock.submitted[0]?.prompt ?? {};
  const fed = (node, ...inputs) => inputs.reduce((at, input) => sent[at[input][0]].inputs, node);
  const save = Object.values(sent).find(({ class_type }) => class_type === "SaveImage");
  return { ...s, ...reply, fed, last: save && fed(save.inputs, "images", "samples"), save: save?.inputs };
}

const FORGE = `a 狐, <lora:ink:0.5:0.8> [[fog]], {x|y} BREAK snow
Negative prompt: easyneg, (blurry:1.2)
Steps: 12, Sampler: DPM++ 2M SDE, Schedule type: Automatic, CFG scale: 5.5, Seed: 18446744073709551615, Size: 64x96, Model hash: 0a1b2c3d4e, Model: mix_v1.5, Denoising strength: 0.4, Clip skip: 2, ADetailer model: face.pt, ADetailer prompt: "a face, Steps: 3", Hires upscale: 1.5, Hires steps: 6, Hires upscaler: Latent (bicubic), TI hashes: "easyneg: c74b", Version: f2.0, Module 1: crisp`;

test("a batch says what was not carried over, as a run does", async () => {
  const { text } = await remake(FORGE, { rows: [{ seed: 1 }] });
  expect(text).toContain("Not carried over: BREAK");
});

test.each(Object.keys(FORMATS))("%s runs with all that its parameters say", async (name) => {
  const { text, fed, last, save } = await remake(FORGE, { name });
  expect(text).toMatch(/pixels will differ.*\nNot carried over: BREAK \(now a line break\), "ADetailer…"\.$/m);
  const sampling = { seed: 2n ** 64n - 1n, cfg: 5.5, sampler_name: "dpmpp_2m_sde", scheduler: "exponential" };
  expect(last).toMatchObject({ ...sampling, steps: 6, denoise: 0.4 });
  expect(fed(last, "latent_image")).toMatchObject({ scale_by: 1.5, upscale_method: "bicubic" });
  const first = fed(last, "latent_image", "samples");
  expect([first, fed(first, "latent_image")]).toMatchObject([
    { ...sampling, steps: 12, denoise: 1 },
    { width: 64, height: 96 },
  ]);
  expect([fed(first, "positive").text, fed(first, "negative").text]).toEqual([
    "a 狐, (fog:0.83), {x|y}\nsnow",
    "embedding:easyneg, (blurry:1.2)",
  ]);
  expect(fed(first, "negative", "clip").stop_at_clip_layer).toBe(-2);
  for (const lora of [fed(last, "model"), fed(first, "model"), fed(first, "positive", "clip", "clip")])
    expect(lora).toMatchObject({ lora_name: "styles/ink.safetensors", strength_model: 0.8, strength_clip: 0.5 });
  expect(fed(first, "model", "model").ckpt_name).toBe("sd/mix_v1.5.safetensors");
  expect(fed(save, "images", "vae").vae_name).toBe("crisp.safetensors");
});

test("a second pass enlarges with the upscale model that it names, or says that it does not", async () => {
  const withUpscaler = (name) =>
    remake(`a fox\nSteps: 4, Size: 64x64, Model: mix_v1.5, Hires resize: 128x0, Hires upscaler: ${name}`);
  const { fed, last } = await withUpscaler("R-ESRGAN 4x+");
  expect(fed(last, "latent_image", "pixels")).toMatchObject({ width: 128, height: 128 });
  expect(fed(last, "latent_image", "pixels", "image", "upscale_model").model_name).toBe("RealESRGAN_x4plus.pth");
  expect((await withUpscaler("4x-Sharp")).text).toContain('the upscaler "4x-Sharp" (not installed, so Lanczos)');
});

test("a model of another family runs on that family's pack", async () => {
  const { text, fed, last } = await remake(
    "a heron\nNegative prompt: fog\nSteps: 9, Sampler: Euler, Schedule type: Simple, CFG scale: 2, Distilled CFG Scale: 2.5, Seed: 3, Size: 64x128, Model: renamed, Clip skip: 2, Module 1: ae",
  );
  expect(text).not.toContain("Not carried");
  expect([
    last,
    fed(last, "model"),
    fed(last, "positive"),
    fed(last, "negative"),
    fed(last, "latent_image"),
  ]).toMatchObject([
    { steps: 9, cfg: 2, seed: 3, scheduler: "simple" },
    { unet_name: "renamed.safetensors" },
    { guidance: 2.5 },
    { text: "fog" },
    { width: 64, height: 128 },
  ]);
  expect(fed(last, "positive", "conditioning").text).toBe("a heron");
});

test("a model that is missing is not replaced unasked, and Civitai's ids give its link", async () => {
  const resources = [
    { type: "checkpoint", modelVersionId: 7, modelName: "Dream, Shaper", modelVersionName: "8" },
    { type: "lora", weight: 0.7, modelVersionId: 55, modelName: "Ink wash" },
  ];
  const text = `a fox\nNegative prompt: Steps: 4, Sampler: Restart, CFG scale: 4,5, Seed: 1, Civitai resources: ${JSON.stringify(resources)}`;
  const refused = await remake(text);
  expect([refused.isError, refused.last]).toEqual([true, undefined]);
  expect((await refused.call("get_workflow", { workflow_ref: "a.png" })).data.needs.models).toContainEqual(
    expect.objectContaining({ name: "Dream_Shaper_8.safetensors", url: "https://civitai.com/api/download/models/7" }),
  );
  const run = await remake(text, { overrides: { checkpoint: "mix_v1.5" } });
  expect(run.fed(run.last, "model")).toMatchObject({ lora_name: "styles/ink.safetensors", strength_model: 0.7 });
  expect(run.text).toContain('Not carried over: sampler_name "restart", "CFG scale: 4,5".');
});

test("a graph from Civitai's generator runs with the installed files for its ids", async () => {
  const graph = sketchOf(parseParameters("a fox <lora:x:0.7>\nSteps: 4, Size: 64x64, Model: mix_v1.5"));
  graph[8].inputs.lora_name = "urn:air:sd1:dora:civitai:5@55+9";
  const encoder = Object.values(graph).find(({ inputs }) => inputs.text === "a fox");
  encoder.inputs.text = "embedding:urn:air:sd1:embedding:civitai:1@23, a fox";
  const { fed, last } = await remake(JSON.stringify({ ...graph, extra: { airs: [] }, extraMetadata: "{}" }), {
    name: "a.jpg",
  });
  expect(fed(last, "model")).toMatchObject({ lora_name: "styles/ink.safetensors", strength_model: 0.7 });
  expect(fed(last, "positive").text).toBe("embedding:civitai_23.safetensors, a fox");
});

test("a search finds such a picture in the output folder by its prompt, model and LoRA", async () => {
  const { root, mock } = await withModels(FILES);
  for (const folder of ["custom_nodes", "output"]) mkdirSync(joinPath(root, folder), { recursive: true });
  writeFileSync(joinPath(root, "output", "00012.jpg"), FORMATS["a.jpg"](FORGE));
  const { call } = await easel(mock.url, { COMFYUI_ROOT: root });
  for (const query of ["snow", "model:mix lora:ink"])
    expect((await call("show_output", { query })).text).toStartWith("1 found");
  expect((await call("show_output", { query: "blurry" })).text).toStartWith("Nothing found");
  const [id] = /^[\da-f]{8}/m.exec((await call("show_output", { query: "snow" })).text);
  expect((await call("get_workflow", { workflow_ref: `run:${id}` })).text).toContain("pixels will differ");
});

test.each([
  ["Euler a", undefined, "euler_ancestral", undefined],
  ["DPM++ 2S a Karras", undefined, "dpmpp_2s_ancestral", "karras"],
  ["DPM2 a", "Automatic", "dpm_2_ancestral", "karras"],
  ["UniPC", "SGM Uniform", "uni_pc", "sgm_uniform"],
  ["DDIM", "DDIM", "ddim", "ddim_uniform"],
  ["dpmpp_2m_sde_gpu_karras", "", "dpmpp_2m_sde_gpu", "karras"],
])("the sampler %s with %p is %s with %p", (sampler, schedule, sampler_name, scheduler) => {
  expect(samplerOf(sampler, schedule)).toEqual({ sampler_name, scheduler });
});

test("any value survives quoting, and no damage to the text leaves a link dangling", () => {
  const options = { seed: 18, numRuns: 200 };
  fc.assert(
    fc.property(fc.string(), (value) => {
      const { settings } = parseParameters(`x\nSteps: 1, Note: ${JSON.stringify(value)}, Seed: 2`);
      expect([settings.get("Note"), settings.get("Seed")]).toEqual([value, "2"]);
    }),
    options,
  );
  fc.assert(
    fc.property(fc.nat(FORGE.length), fc.nat(20), fc.string(), (at, cut, junk) => {
      const parameters = parseParameters(FORGE.slice(0, at) + junk + FORGE.slice(at + cut));
      const prompt = parameters ? sketchOf(parameters) : {};
      const values = Object.values(prompt).flatMap(({ inputs }) => Object.values(inputs));
      expect(
        values.filter((value) =>
          Array.isArray(value) ? !prompt[value[0]] : value === undefined || Number.isNaN(value),
        ),
      ).toEqual([]);
    }),
    options,
  );
});
