// The bundled packs on a real catalogue: with more LoRAs, and with other files than their own.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { choicesOf } from "../../src/workflow/catalogue.ts";
import { compile } from "../../src/workflow/compile/index.ts";
import { furnishedCatalogue, PACKS, prepared } from "../bundled/packs.ts";
import { describeShared, SHARED } from "../support/needs.ts";
import { CLIP_L, checkpoint, FLUX_SCHNELL, gguf, qwen3, T5, vae, WAN_14B, withModels, Z_IMAGE } from "./files.ts";

const valuesOf = (prompt, input) => Object.values(prompt).flatMap(({ inputs }) => inputs[input] ?? []);

async function auto(files, workflow_ref) {
  const { mock, call } = await withModels(files, { objectInfo: join(SHARED, "corpus/object_info.core.json") });
  mock.nodes.add("UnetLoaderGGUF", { input: { required: { unet_name: [[]] } }, output: ["MODEL"] });
  const { text } = await call("workflow_run", { workflow_ref, overrides: { positive_prompt: "a fox" }, await: false });
  return mock.submitted[0]?.prompt ?? expect(text).toBe("queued");
}

describeShared("the bundled packs", () => {
  test("take a LoRA on each of their models, and save as they run", async () => {
    const catalogue = furnishedCatalogue();
    for (const type of ["LoraLoader", "LoraLoaderModelOnly"])
      choicesOf(catalogue.get(type).input.required.lora_name).push("ink.safetensors");
    for (const { name } of PACKS) {
      const { prompt, problems, document } = await prepared(name, catalogue, { loras: ["ink:0.5"] });
      const models = Object.values(prompt).filter(({ class_type }) => /^(UNET|Checkpoint)Loader/.test(class_type));
      expect(problems.length, name).toBe(models.length ? 0 : 1);
      expect(
        valuesOf(prompt, "lora_name").filter((lora) => lora === "ink.safetensors"),
        name,
      ).toHaveLength(models.length);
      expect(compile(document, catalogue).prompt).toEqual(prompt);
    }
  });

  test("run a renamed GGUF, with a renamed encoder and VAE", async () => {
    const prompt = await auto(
      {
        "diffusion_models/mine.gguf": gguf(Z_IMAGE),
        "text_encoders/qwen_3_4b_no.safetensors": qwen3(4096),
        "text_encoders/words.safetensors": qwen3(2560),
        "vae/ae_no.safetensors": vae(4),
        "vae/colours.safetensors": vae(16),
      },
      "auto:text-to-image",
    );
    expect(prompt[1]).toMatchObject({ class_type: "UnetLoaderGGUF", inputs: { unet_name: "mine.gguf" } });
    expect(["clip_name", "vae_name"].flatMap((input) => valuesOf(prompt, input))).toEqual([
      "words.safetensors",
      "colours.safetensors",
    ]);
    expect(valuesOf(prompt, "seed")).not.toEqual([0]);
  });

  test("run a distilled model in few steps, with a checkpoint's own encoder and VAE", async () => {
    const whole = await auto({ "checkpoints/mine.safetensors": checkpoint(FLUX_SCHNELL) }, "auto:text-to-image/mine");
    expect([valuesOf(whole, "steps"), valuesOf(whole, "vae"), valuesOf(whole, "clip_name1")]).toEqual([
      [4],
      ["1", 2],
      [],
    ]);
    const files = {
      "diffusion_models/mine.safetensors": FLUX_SCHNELL,
      "text_encoders/a.safetensors": T5,
      "text_encoders/b.safetensors": CLIP_L,
      "vae/v.safetensors": vae(16),
    };
    expect((await auto(files, "auto:t2i"))[2].inputs).toMatchObject({
      clip_name1: "b.safetensors",
      clip_name2: "a.safetensors",
    });
  });

  test("pair two experts by their names", async () => {
    const experts = ["mixHigh", "mixLow", "other_low"].map((name) => [`diffusion_models/${name}.safetensors`, WAN_14B]);
    const { call } = await withModels(Object.fromEntries(experts), {
      objectInfo: join(SHARED, "corpus/object_info.core.json"),
    });
    const { data } = await call("workflow_run", { workflow_ref: "auto:t2v/mixHigh", dry_run: true });
    expect(valuesOf(data.prompt, "unet_name")).toEqual(["mixHigh.safetensors", "mixLow.safetensors"]);
  });
});
