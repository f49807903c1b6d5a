// The families of models. A family is what shapes can tell apart: Pony is SDXL here, and Wan 2.1 and 2.2 share theirs.

/** The size of a tensor along an axis; undefined if there is no such tensor. */
export type SizeOf = (tensor: string, axis?: number) => number | undefined;

/** Layers that a LoRA may change, named with `_` for each dot and `N` for each block's number, and their sizes. */
export type LayerRow = [names: RegExp, sizes: { in?: number[]; out?: number[] }];

interface Architecture {
  /** Quantizing may pack a tensor's last axis, so widths are read from the first where one can be. */
  isModel(size: SizeOf): unknown;
  variant?(size: SizeOf): string | false | undefined;
  layers: LayerRow[];
  /** How many blocks it has of each name, where a family with the same layers has more. */
  depth?: [names: RegExp, blocks: number][];
  /** The channels that its VAE's decoder takes. */
  latentChannels: number;
}

export interface Family<Name = FamilyName> extends Architecture {
  name: Name;
  /** How metadata, sidecars and hubs call it. */
  called: RegExp;
  /** The text encoders that it uses, by architecture and width. */
  encoders: string[];
}

const inputs = (names: RegExp, ...sizes: number[]): LayerRow => [names, { in: sizes }];

function unet(context: number, widths: number[]): Architecture {
  const attention = (block: number): string => `input_blocks.${block}.1.transformer_blocks.0.attn2.to_k.weight`;
  return {
    isModel: (size) =>
      size(attention(4), 1) === context &&
      [320, 384].includes(size("input_blocks.0.0.weight") ?? 0) &&
      // Stable Video Diffusion has the same width, and these layers besides.
      !size("input_blocks.4.1.time_pos_embed.0.weight"),
    variant(size) {
      const channels = size("input_blocks.0.0.weight", 1);
      return channels !== 4 && (channels === 9 ? "inpaint" : "edit");
    },
    layers: [
      inputs(/^(input|output|middle|down|up|mid)_block.*_attn2_(processor_)?to_[kv]$/, context),
      inputs(/^(input|output|middle|down|up|mid)_block.*_(attn1_(processor_)?to_[qkv]|ff_net_0_proj)$/, ...widths),
    ],
    latentChannels: 4,
  };
}

function fluxLayers(width: number, mlpRatio: number, isGated: boolean): LayerRow[] {
  const hidden = width * mlpRatio;
  const widened = isGated ? 2 * hidden : hidden;
  return [
    inputs(/^double_blocks_N_(img|txt)_attn_(qkv|proj)$/, width),
    inputs(/^(single_)?transformer_blocks_N_attn_(to_[qkv]|add_[qkv]_proj|to_add_out)$/, width),
    [
      /^double_blocks_N_(img|txt)_mlp_0$|^transformer_blocks_N_ff(_context)?_(net_0_proj|linear_in)$/,
      { in: [width], out: [widened] },
    ],
    inputs(/^double_blocks_N_(img|txt)_mlp_2$|^transformer_blocks_N_ff(_context)?_(net_2|linear_out)$/, hidden),
    [
      /^single_blocks_N_linear1$|^single_transformer_blocks_N_attn_to_qkv_mlp_proj$/,
      { in: [width], out: [3 * width + widened] },
    ],
    inputs(/^single_blocks_N_linear2$|^single_transformer_blocks_N_(proj_out|attn_to_out)$/, width + hidden),
  ];
}

const fluxDepth = (double: number, single: number): Architecture["depth"] => [
  [/^single/, single],
  [/^/, double],
];

const isFlux1 = (size: SizeOf): unknown =>
  size("double_blocks.0.img_attn.qkv.weight") === 9216 && size("single_blocks.37.linear1.weight") === 21504;

function flux2(width: number, double: number, single: number): Architecture {
  return {
    isModel: (size) => size("double_stream_modulation_img.lin.weight") === 6 * width,
    layers: fluxLayers(width, 3, true),
    depth: fluxDepth(double, single),
    latentChannels: 32,
  };
}

function lumina(width: number): Architecture {
  return {
    isModel: (size) => size("cap_embedder.1.weight") === width && !size("dec_net.cond_embed.weight"),
    layers: [inputs(/^(layers|(noise|context)_refiner)_N_(attention_(qkv|to_[qkv])|feed_forward_w[13])$/, width)],
    latentChannels: 16,
  };
}

function wan(width: number, latentChannels: number): Architecture & { encoders: string[] } {
  return {
    isModel: (size) =>
      size("blocks.0.cross_attn.k.weight") === width && size("head.head.weight") === 4 * latentChannels,
    variant(size) {
      if (size("vace_patch_embedding.weight")) return "vace";
      const channels = size("patch_embedding.weight", 1);
      if (channels === 36) return size("img_emb.proj.0.bias") ? "2.1 i2v" : "i2v";
      return channels !== undefined && channels !== latentChannels && "control";
    },
    layers: [inputs(/^blocks_N_((self|cross)_attn_[qkvo]|attn[12]_to_[qkv]|ffn_(0|net_0_proj))$/, width)],
    latentChannels,
    encoders: ["umt5-4096"],
  };
}

const ltxLayers = (...widths: number[]): LayerRow =>
  inputs(/^transformer_blocks_N_(attn[12]_to_[qkv]|ff_net_0_proj)$/, ...widths);

/** A model is of the first family that it fits, so a narrow one comes before a wide one. */
const TABLE = [
  {
    name: "SD 1.5",
    called: /^sd[ _-]?v?1|stable-diffusion-v1/i,
    ...unet(768, [320, 640, 1280]),
    encoders: ["clip-768"],
  },
  {
    name: "SD 2",
    called: /^sd[ _-]?v?2|stable-diffusion-v2/i,
    ...unet(1024, [320, 640, 1280]),
    encoders: ["clip-1024"],
  },
  {
    name: "SDXL",
    called: /^(?!.*refiner)(sd[ _-]?xl|stable-diffusion-xl|pony(?! v7)|illustrious|noobai)/i,
    ...unet(2048, [640, 1280]),
    encoders: ["clip-768", "clip-1280"],
  },
  { name: "SDXL refiner", called: /xl.*refiner/i, ...unet(1280, [768, 1536]), encoders: ["clip-1280"] },
  {
    name: "SD 3",
    called: /^sd[ _-]?3|stable-diffusion-v?3/i,
    isModel: (size) => size("joint_blocks.0.context_block.attn.qkv.weight"),
    layers: [
      inputs(/^joint_blocks_N_(x|context)_block_(attn_qkv|mlp_fc1)$/, 1536, 2432),
      inputs(/^transformer_blocks_N_(attn_(to_[qkv]|add_[qkv]_proj|to_add_out)|ff(_context)?_net_0_proj)$/, 1536, 2432),
    ],
    latentChannels: 16,
    encoders: ["clip-768", "clip-1280", "t5-4096"],
  },
  {
    name: "Flux.1",
    called: /^flux(?![ ._-]?2)/i,
    isModel: (size) => isFlux1(size) && size("vector_in.in_layer.weight") && size("txt_in.weight"),
    variant(size) {
      const channels = size("img_in.weight", 1) ?? 0;
      if (channels > 64) return channels > 128 ? "fill" : "control";
      return size("guidance_in.in_layer.weight") ? "dev" : "schnell";
    },
    layers: fluxLayers(3072, 4, false),
    depth: fluxDepth(19, 38),
    latentChannels: 16,
    encoders: ["clip-768", "t5-4096"],
  },
  {
    name: "Chroma",
    called: /^chroma/i,
    isModel: (size) => isFlux1(size) && size("distilled_guidance_layer.in_proj.weight") && size("img_in.weight"),
    layers: fluxLayers(3072, 4, false),
    depth: fluxDepth(19, 38),
    latentChannels: 16,
    encoders: ["t5-4096"],
  },
  { name: "Flux.2 klein 4B", called: /klein.*4b/i, ...flux2(3072, 5, 20), encoders: ["qwen3-2560"] },
  { name: "Flux.2 klein 9B", called: /klein.*9b/i, ...flux2(4096, 8, 24), encoders: ["qwen3-4096"] },
  { name: "Flux.2 dev", called: /^flux[ ._-]?2(?!.*klein)/i, ...flux2(6144, 8, 48), encoders: ["llama-5120"] },
  {
    name: "Qwen-Image",
    called: /^qwen/i,
    isModel: (size) => size("txt_norm.weight") === 3584 && size("transformer_blocks.0.img_mod.1.weight"),
    variant: (size) =>
      size("time_text_embed.addition_t_embedding.weight")
        ? "layered"
        : size("__index_timestep_zero__") !== undefined && "edit",
    layers: [
      inputs(/^transformer_blocks_N_attn_(to_[qkv]|add_[qkv]_proj|to_add_out)$/, 3072),
      inputs(/^transformer_blocks_N_(img|txt)_(mlp_net_0_proj|mod_1)$/, 3072),
    ],
    latentChannels: 16,
    encoders: ["qwen2-3584"],
  },
  { name: "Z-Image", called: /^z[ _-]?image/i, ...lumina(3840), encoders: ["qwen3-2560"] },
  { name: "Lumina 2", called: /^lumina/i, ...lumina(2304), encoders: ["gemma-2304", "gemma-2560"] },
  { name: "Wan 1.3B", called: /^wan.*1[._]3b/i, ...wan(1536, 16) },
  { name: "Wan 5B", called: /^wan.*5b/i, ...wan(3072, 48) },
  { name: "Wan 14B", called: /^wan.*14b/i, ...wan(5120, 16) },
  {
    name: "LTX-2",
    called: /^ltxv?[ _-]?2/i,
    isModel: (size) => size("audio_adaln_single.linear.weight"),
    layers: [ltxLayers(4096), inputs(/^transformer_blocks_N_audio_attn1_to_[qkv]$/, 2048)],
    latentChannels: 128,
    // Its encoder is loaded together with a projection, by a loader of its own.
    encoders: [],
  },
  {
    name: "LTX-Video",
    called: /^ltx/i,
    isModel: (size) => size("adaln_single.linear.weight") && size("patchify_proj.weight"),
    layers: [ltxLayers(2048, 4096)],
    latentChannels: 128,
    encoders: ["t5-4096"],
  },
  {
    name: "Krea 2",
    called: /^krea[ _-]?2/i,
    isModel: (size) => size("txtfusion.projector.weight"),
    layers: [
      inputs(/^blocks_N_(attn_(w[qkv]|gate)|mlp_(gate|up))$/, 6144),
      inputs(/^transformer_blocks_N_(attn_to_([qkv]|gate)|ff_(gate|up))$/, 6144),
    ],
    latentChannels: 16,
    encoders: ["qwen3vl-2560"],
  },
  {
    name: "MiniMax H3",
    called: /^minimax/i,
    isModel: (size) => size("video_patch_proj.weight") && size("audio_patch_proj.weight"),
    layers: [inputs(/^(token_refiner_)?blocks_N_(attn_qkv_proj|mlp_fc1)$/, 5376)],
    latentChannels: 24,
    encoders: ["qwen3vl-5120"],
  },
  {
    name: "ACE-Step 1.5",
    called: /^ace/i,
    isModel: (size) => size("encoder.lyric_encoder.layers.0.input_layernorm.weight"),
    layers: [inputs(/^(decoder_)?layers_N_((self|cross)_attn_[qkv]_proj|mlp_(gate|up)_proj)$/, 2048, 2560)],
    latentChannels: 64,
    encoders: [],
  },
  {
    name: "SeedVR2",
    called: /^seedvr/i,
    isModel: (size) => size("vid_in.proj.weight") && size("emb_in.proj_hid.weight"),
    layers: [inputs(/^blocks_N_attn_proj_qkv_(vid|txt|all)$/, 2560, 3072)],
    latentChannels: 16,
    encoders: [],
  },
] as const satisfies Family<string>[];

export type FamilyName = (typeof TABLE)[number]["name"];

export const FAMILIES: readonly Family[] = TABLE;

export function familyOf(name: FamilyName): Family {
  return FAMILIES.find((family) => family.name === name) as Family;
}

/** The family that a person, a sidecar or a hub means by a name such as `Pony` or `flux.1-dev/lora`. */
export function familyCalled(text: string): Family | undefined {
  return FAMILIES.find(({ called }) => called.test(text.trim()));
}
