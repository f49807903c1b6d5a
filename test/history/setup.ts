// A ComfyUI folder on this machine, with pictures that were made without us.
import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Ledger } from "../../src/services/store/ledger.ts";
import { node, setup } from "../runs/setup.ts";
import { png, pngChunk } from "../support/pictures.ts";
import { scratch } from "../support/scratch.ts";

export const DAY = 86_400_000;

export const promptFor = (text, { model = "base.safetensors", lora, negative = "blurry", steps = 20 } = {}) => ({
  1: node("CheckpointLoaderSimple", { ckpt_name: model }),
  2: node("CLIPTextEncode", { text, clip: ["1", 1] }),
  3: node("CLIPTextEncode", { text: negative, clip: ["1", 1] }),
  4: node("KSampler", { steps, model: [lora ? "5" : "1", 0], positive: ["2", 0], negative: ["3", 0] }),
  ...(lora && { 5: node("LoraLoader", { lora_name: lora, model: ["1", 0] }) }),
});

export const pictureWith = (prompt, colour = [200, 0, 0]) =>
  png(16, 16, () => colour, { chunks: [pngChunk("tEXt", "prompt\0", JSON.stringify(prompt))] });

export async function withHistory(options = {}) {
  const root = scratch();
  for (const name of ["custom_nodes", "output"]) mkdirSync(join(root, name));
  const product = await setup({ ...options, env: { COMFYUI_ROOT: root } });
  const ledger = new Ledger(product.context);
  const search = (query) => product.call("show_output", { query });
  return {
    ...product,
    ledger,
    search,
    output: join(root, "output"),
    prompts: async (query) => (await search(query)).data.results.map(({ prompt }) => prompt),
    leave(name, bytes, time = Date.now() - DAY) {
      const path = join(root, "output", name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, bytes);
      utimesSync(path, time / 1000, time / 1000);
      return path;
    },
    record(prompt, { state = "succeeded", outcome = { texts: [{ node: "4", text: "a result" }] }, ...more } = {}) {
      const id = crypto.randomUUID();
      ledger.add({ id, state: "queued", server: product.context.comfy.server.key, request: {}, ...more }, { prompt });
      if (state !== "queued") ledger.end(id, state, outcome);
      return id;
    },
  };
}
