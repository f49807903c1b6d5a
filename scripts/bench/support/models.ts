// Model files whose weights are all zero, with the names and sizes of real ones.
import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

type Shapes = Record<string, number[]>;

/** `__metadata__` passes as it is. With `tensorBytes` every tensor takes that much room, whatever its shape. */
export function safetensorsHeader(
  tensors: Record<string, unknown>,
  tensorBytes?: number,
): { bytes: Buffer; size: number } {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, shape]) => {
    if (!Array.isArray(shape)) return [name, shape];
    const start = end;
    end += tensorBytes ?? shape.reduce((bytes, size) => bytes * size, 2);
    return [name, { dtype: "F16", shape, data_offsets: [start, end] }];
  });
  const json = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const length = Buffer.from(new BigUint64Array([BigInt(json.length)]).buffer);
  return { bytes: Buffer.concat([length, json]), size: 8 + json.length + end };
}

export function writeSafetensors(path: string, tensors: Record<string, unknown>): void {
  const { bytes, size } = safetensorsHeader(tensors);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, bytes);
  truncateSync(path, size);
}

/** From each layer's `[out, in]`, in kohya's spelling unless other endings are given. */
export function loraOf(layers: Shapes, [down, up] = ["lora_down.weight", "lora_up.weight"]): Shapes {
  return Object.fromEntries(
    Object.entries(layers).flatMap(([layer, [rows = 0, columns = 0]]) => [
      [`${layer}.alpha`, []],
      [`${layer}.${down}`, [4, columns]],
      [`${layer}.${up}`, [rows, 4]],
    ]),
  );
}

/** For SD 1.5 (a context of 768) or SDXL (2048). SDXL's real ones have about 100 blocks' worth of tensors. */
export function unetLora(context: number, blocks = 1): Shapes {
  const layers = Array.from({ length: blocks }, (_, block) => {
    const sizes: Shapes = {
      attn2_to_k: [1280, context],
      attn2_to_v: [1280, context],
      ff_net_0_proj: [10240, 1280],
      ff_net_2: [1280, 5120],
    };
    for (const name of ["1_to_k", "1_to_out_0", "1_to_q", "1_to_v", "2_to_out_0", "2_to_q"])
      sizes[`attn${name}`] = [1280, 1280];
    return Object.entries(sizes).map(([name, shape]) => [
      `lora_unet_middle_block_1_transformer_blocks_${block}_${name}`,
      shape,
    ]);
  });
  return loraOf(Object.fromEntries(layers.flat()));
}

/** Under a mock's root: its own checkpoint with SD 1.5's shapes, three LoRAs that fit it, and one that does not. */
export function furnishModels(root: string): void {
  const unet = "model.diffusion_model.input_blocks";
  const files: Record<string, Record<string, unknown>> = {
    "checkpoints/v1-5-pruned-emaonly-fp16.safetensors": {
      [`${unet}.0.0.weight`]: [320, 4, 3, 3],
      [`${unet}.4.1.transformer_blocks.0.attn2.to_k.weight`]: [640, 768],
      "cond_stage_model.logit_scale": [],
      "first_stage_model.decoder.conv_in.weight": [512, 4, 3, 3],
    },
    "loras/styles/ink.safetensors": { __metadata__: { "modelspec.trigger_phrase": "inky lines" }, ...unetLora(768) },
    "loras/clay.safetensors": unetLora(768),
    "loras/glow.safetensors": unetLora(768),
    "loras/other.safetensors": unetLora(2048),
  };
  for (const [name, tensors] of Object.entries(files)) writeSafetensors(join(root, "models", name), tensors);
}
