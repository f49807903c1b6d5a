// ControlNets, VAEs and text encoders, by the names and shapes of their tensors.
import type { Shapes } from "../facts.ts";
import { FAMILIES, type Family, type FamilyName, type SizeOf } from "../families.ts";

const namesOf = (suits: (family: Family) => boolean): FamilyName[] => FAMILIES.filter(suits).map(({ name }) => name);

const CONTEXT_WIDTHS: Record<number, FamilyName> = { 768: "SD 1.5", 1024: "SD 2", 2048: "SDXL" };
/** For the transformers: a tensor that tells whose blocks the ControlNet copies, and its first axis. */
const CONTROLLED: [tensor: string, size: number, fits: FamilyName[]][] = [
  ["transformer_blocks.0.img_mlp.net.0.proj.weight", 12288, ["Qwen-Image"]],
  ["control_img_in.weight", 3072, ["Qwen-Image"]],
  ["controlnet_x_embedder.weight", 3072, ["Flux.1", "Chroma"]],
  ["double_blocks.0.img_attn.qkv.weight", 9216, ["Flux.1", "Chroma"]],
  ["pos_embed_input.proj.weight", 1536, ["SD 3"]],
  ["pos_embed_input.proj.weight", 2432, ["SD 3"]],
  ["control_all_x_embedder.2-1.weight", 3840, ["Z-Image"]],
];
const CONTROL_MARKS = [
  "zero_convs.0.0.weight",
  "zero_convs.0.0.bias",
  "controlnet_cond_embedding.conv_in.weight",
  "controlnet_blocks.0.weight",
  "control_blocks.0.after_proj.weight",
  "control_all_x_embedder.2-1.weight",
];

export function asControlNet(size: SizeOf): Shapes | undefined {
  if (!CONTROL_MARKS.some((mark) => size(mark))) return undefined;
  const attention = "transformer_blocks.0.attn2.to_k.weight";
  const context = size(`input_blocks.4.1.${attention}`, 1) ?? size(`down_blocks.1.attentions.0.${attention}`, 1);
  const unet = CONTEXT_WIDTHS[context ?? 0];
  const fits = unet ? [unet] : CONTROLLED.find(([tensor, rows]) => size(tensor) === rows)?.[2];
  return { kind: "controlnet", family: fits?.[0], fits };
}

/** The first layer of the decoder, and the families that decode with a VAE of that build. */
const DECODERS: [tensor: string, axes: number, families: RegExp][] = [
  ["decoder.conv_in.weight", 4, /^(SD|Flux|Chroma|Z-Image|Lumina)/],
  ["decoder.conv1.weight", 5, /^(Wan|Qwen|Krea)/],
  ["decoder.conv_in.conv.weight", 5, /^LTX/],
  ["decoder.conv_in.weight", 5, /^SeedVR/],
];

export function asVae(size: SizeOf): Shapes | undefined {
  const [tensor, , families] = DECODERS.find(([name, axes]) => size(name, axes - 1) && !size(name, axes)) ?? [];
  if (!tensor || !families) return undefined;
  const latentChannels = size(tensor, 1);
  const fits = namesOf((family) => families.test(family.name) && family.latentChannels === latentChannels);
  return { kind: "vae", latentChannels, fits };
}

/** Each architecture, by the first tensor here that the file has. GGUF files have llama.cpp's names. */
const LANGUAGE_MODELS: [architecture: string, ...tensors: string[]][] = [
  ["qwen3vl", "visual.deepstack_merger_list.0.norm.weight"],
  ["gemma", "layers.0.post_feedforward_layernorm.weight", "blk.0.post_ffw_norm.weight"],
  ["qwen2", "layers.0.self_attn.k_proj.bias", "blk.0.attn_k.bias"],
  ["qwen3", "layers.0.self_attn.q_norm.weight", "blk.0.attn_q_norm.weight"],
  ["llama", "layers.0.self_attn.k_proj.weight", "blk.0.attn_k.weight"],
];

function encoderOf(size: SizeOf): string | undefined {
  const clip = size("text_model.encoder.layers.0.layer_norm1.weight");
  if (clip) return `clip-${clip}`;
  const t5 = size("encoder.final_layer_norm.weight") ?? size("enc.output_norm.weight");
  // UMT5 has a position bias in every block, and T5 in the first alone.
  const isUmt5 =
    size("encoder.block.1.layer.0.SelfAttention.relative_attention_bias.weight") ?? size("enc.blk.1.attn_rel_b.weight");
  if (t5) return `${isUmt5 ? "umt5" : "t5"}-${t5}`;
  const width = size("layers.0.input_layernorm.weight") ?? size("blk.0.attn_norm.weight");
  const [architecture] = LANGUAGE_MODELS.find(([, ...tensors]) => tensors.some((tensor) => size(tensor))) ?? [];
  return width && architecture ? `${architecture}-${width}` : undefined;
}

export function asTextEncoder(size: SizeOf): Shapes | undefined {
  const encoder = encoderOf(size);
  if (!encoder) return undefined;
  return { kind: "text_encoder", encoder, fits: namesOf(({ encoders }) => encoders.includes(encoder)) };
}
