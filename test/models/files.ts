// Model files that are headers alone, with the names and sizes that tell their family.
import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { safetensorsHeader } from "../../scripts/bench/support/models.ts";
import { easel, mockComfy } from "../support/easel.ts";
import { scratch } from "../support/scratch.ts";

export { loraOf, safetensorsHeader, unetLora } from "../../scripts/bench/support/models.ts";

const under = (prefix, tensors) =>
  Object.fromEntries(Object.entries(tensors).map(([name, shape]) => [prefix + name, shape]));

export const unet = (context, channels = 4) => ({
  "input_blocks.0.0.weight": [320, channels, 3, 3],
  "input_blocks.4.1.transformer_blocks.0.attn2.to_k.weight": [640, context],
});

export const checkpoint = (tensors) => ({
  ...under("model.diffusion_model.", tensors),
  "cond_stage_model.logit_scale": [],
  "first_stage_model.decoder.conv_in.weight": [512, 4, 3, 3],
});

export const FLUX_SCHNELL = {
  "img_in.weight": [3072, 64],
  "txt_in.weight": [3072, 4096],
  "vector_in.in_layer.weight": [3072, 768],
  "double_blocks.0.img_attn.qkv.weight": [9216, 3072],
  "single_blocks.37.linear1.weight": [21504, 3072],
};
export const FLUX_DEV = { ...FLUX_SCHNELL, "guidance_in.in_layer.weight": [3072, 256] };
export const Z_IMAGE = { "cap_embedder.1.weight": [3840, 2560] };
export const WAN_14B = {
  "blocks.0.cross_attn.k.weight": [5120, 5120],
  "head.head.weight": [64, 5120],
  "patch_embedding.weight": [5120, 16, 1, 2, 2],
};
export const vae = (channels) => ({ "decoder.conv_in.weight": [512, channels, 3, 3] });
export const controlNet = (context) =>
  under("control_model.", { ...unet(context), "zero_convs.0.0.weight": [320, 320, 1, 1] });
export const CLIP_L = { "text_model.encoder.layers.0.layer_norm1.weight": [768] };
export const T5 = { "encoder.final_layer_norm.weight": [4096] };
export const qwen3 = (width) => ({
  "model.layers.0.input_layernorm.weight": [width],
  "model.layers.0.self_attn.q_norm.weight": [128],
});

const uint32 = (value) => Buffer.from(new Uint32Array([value]).buffer);
const uint64 = (value) => Buffer.from(new BigUint64Array([BigInt(value)]).buffer);
const text = (value) => Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)]);

function ggufValue(value) {
  if (typeof value === "string") return [uint32(8), text(value)];
  const isText = typeof value[0] === "string";
  return [uint32(9), uint32(isText ? 8 : 5), uint64(value.length), ...value.map(isText ? text : uint32)];
}

/** All in Q4_K. `keys` are texts, or lists of texts or of integers. */
export function gguf(tensors, keys = {}) {
  return Buffer.concat([
    Buffer.from("GGUF"),
    uint32(3),
    uint64(Object.keys(tensors).length),
    uint64(Object.keys(keys).length),
    ...Object.entries(keys).flatMap(([key, value]) => [text(key), ...ggufValue(value)]),
    ...Object.entries(tensors).flatMap(([name, shape]) => [
      text(name),
      uint32(shape.length),
      ...shape.toReversed().map(uint64),
      uint32(12),
      uint64(0),
    ]),
  ]);
}

/** Each value is a model's tensors, with any `__metadata__`, or a file's whole content. */
export function writeModels(root, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(root, "models", name);
    mkdirSync(dirname(path), { recursive: true });
    const isWhole = typeof content === "string" || content instanceof Uint8Array;
    // The weights are left out of large models, whose files would fill a disk that has no sparse ones.
    const { bytes, size } = isWhole ? { bytes: content } : safetensorsHeader(content, 2);
    writeFileSync(path, bytes);
    if (size) truncateSync(path, size);
  }
}

/** A mock ComfyUI on this machine whose only models are these. */
export async function withModels(files, options = {}) {
  const root = scratch();
  writeModels(root, files);
  const mock = await mockComfy({ root, ...options });
  for (const names of Object.values(mock.models)) names.length = 0;
  return { root, mock, ...(await easel(mock.url)) };
}
