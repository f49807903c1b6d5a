// The classes of a plain mock. Their names, inputs and order are core's, so that a workflow runs on either.
import type { JsonObject } from "../../base/json.ts";
import type { Definition, Spec } from "./definition.ts";

const INT64 = 2n ** 63n - 1n;
const UINT64 = 2n ** 64n - 1n;
const MAX_SIDE = 16384;

const int = (value: number, min: number, max: number | bigint, more?: JsonObject): Spec => [
  "INT",
  { default: value, min, max, ...more },
];
const float = (value: number, min: number, max: number, step = 0.01): Spec => [
  "FLOAT",
  { default: value, min, max, step },
];
const combo = (...options: string[]): Spec => ["COMBO", { default: options[0], multiselect: false, options }];
const prefix = (value: string): Spec => ["STRING", { default: value }];
const branches = (keys: string[], required: Record<string, Spec> = {}): Spec => [
  "COMFY_DYNAMICCOMBO_V3",
  { options: keys.map((key) => ({ key, inputs: { required } })) },
];

const IMAGE: Spec = ["IMAGE"];
const BATCH = int(1, 1, 4096);
const STRENGTH = float(1, -100, 100);
const SCALING: Spec = [["nearest-exact", "bilinear", "area", "bicubic", "lanczos"]];
const CODEC = branches(["auto", "h264", "av1"]);
const SAMPLERS = `euler euler_cfg_pp euler_ancestral euler_ancestral_cfg_pp heun heunpp2 dpm_2 dpm_2_ancestral lms
  dpm_fast dpm_adaptive dpmpp_2s_ancestral dpmpp_sde dpmpp_2m dpmpp_2m_sde dpmpp_3m_sde ddpm lcm ipndm deis
  res_multistep er_sde ddim uni_pc uni_pc_bh2`.split(/\s+/);
const SCHEDULERS = "simple sgm_uniform karras exponential ddim_uniform beta normal linear_quadratic kl_optimal".split(
  " ",
);

function node(path: string, required: Record<string, Spec>, output: string[], more: JsonObject = {}): Definition {
  const [category, display_name] = path.split(": ");
  const { optional, ...rest } = more as { optional?: Record<string, Spec> };
  return {
    input: { required, ...(optional && { optional }) },
    output,
    category,
    display_name,
    python_module: "nodes",
    ...rest,
  };
}

function outputNode(...[path, required, output, more]: Parameters<typeof node>): Definition {
  return node(path, required, output, { output_node: true, ...more });
}

const OFFSET = int(0, 0, MAX_SIDE);

export const BUILT_IN: Record<string, Definition> = {
  CheckpointLoaderSimple: node("model/loaders: Load Checkpoint", { ckpt_name: [[]] }, ["MODEL", "CLIP", "VAE"]),
  LoraLoader: node(
    "model/loaders: Load LoRA (Model and CLIP)",
    { model: ["MODEL"], clip: ["CLIP"], lora_name: [[]], strength_model: STRENGTH, strength_clip: STRENGTH },
    ["MODEL", "CLIP"],
  ),
  CLIPTextEncode: node(
    "model/conditioning: CLIP Text Encode (Prompt)",
    { text: ["STRING", { multiline: true, dynamicPrompts: true }], clip: ["CLIP"] },
    ["CONDITIONING"],
  ),
  EmptyLatentImage: node(
    "model/latent: Empty Latent Image",
    { width: int(512, 16, MAX_SIDE, { step: 8 }), height: int(512, 16, MAX_SIDE, { step: 8 }), batch_size: BATCH },
    ["LATENT"],
  ),
  KSampler: node(
    "model/sampling: KSampler",
    {
      model: ["MODEL"],
      seed: int(0, 0, UINT64, { control_after_generate: true }),
      steps: int(20, 1, 10000),
      cfg: float(8, 0, 100, 0.1),
      sampler_name: [SAMPLERS],
      scheduler: [SCHEDULERS],
      positive: ["CONDITIONING"],
      negative: ["CONDITIONING"],
      latent_image: ["LATENT"],
      denoise: float(1, 0, 1),
    },
    ["LATENT"],
    { description: "Turns noise into a latent image that follows the prompts." },
  ),
  VAEDecode: node("model/latent: VAE Decode", { samples: ["LATENT"], vae: ["VAE"] }, ["IMAGE"]),
  VAEEncode: node("model/latent: VAE Encode", { pixels: IMAGE, vae: ["VAE"] }, ["LATENT"]),

  LoadImage: node("image: Load Image", { image: [[], { image_upload: true }] }, ["IMAGE", "MASK"]),
  LoadImageMask: node(
    "image: Load Image (as Mask)",
    { image: [[], { image_upload: true }], channel: [["alpha", "red", "green", "blue"]] },
    ["MASK"],
  ),
  InpaintModelConditioning: node(
    "model/conditioning: InpaintModelConditioning",
    {
      positive: ["CONDITIONING"],
      negative: ["CONDITIONING"],
      vae: ["VAE"],
      pixels: IMAGE,
      mask: ["MASK"],
      noise_mask: ["BOOLEAN", { default: true }],
    },
    ["CONDITIONING", "CONDITIONING", "LATENT"],
    { output_name: ["positive", "negative", "latent"] },
  ),
  ImageCompositeMasked: node(
    "image/compositing: Image Composite Masked",
    {
      destination: IMAGE,
      source: IMAGE,
      x: OFFSET,
      y: OFFSET,
      resize_source: ["BOOLEAN", { default: false }],
    },
    ["IMAGE"],
    { optional: { mask: ["MASK"] } },
  ),
  ImagePadForOutpaint: node(
    "image/transform: Pad Image for Outpainting",
    { image: IMAGE, left: OFFSET, top: OFFSET, right: OFFSET, bottom: OFFSET, feathering: int(40, 0, MAX_SIDE) },
    ["IMAGE", "MASK"],
  ),
  ImageScaleToTotalPixels: node(
    "image/upscaling: Scale Image to Total Pixels",
    { image: IMAGE, upscale_method: SCALING, megapixels: float(1, 0.01, 16), resolution_steps: int(1, 1, 256) },
    ["IMAGE"],
  ),
  EmptyImage: node(
    "image: Empty Image",
    {
      width: int(512, 1, MAX_SIDE, { step: 1 }),
      height: int(512, 1, MAX_SIDE, { step: 1 }),
      batch_size: BATCH,
      color: int(0, 0, 0xffffff, { step: 1, display: "color" }),
    },
    ["IMAGE"],
  ),
  ImageScale: node(
    "image/upscaling: Upscale Image",
    {
      image: IMAGE,
      upscale_method: SCALING,
      width: int(512, 0, MAX_SIDE),
      height: int(512, 0, MAX_SIDE),
      crop: [["disabled", "center"]],
    },
    ["IMAGE"],
  ),
  ImageScaleBy: node(
    "image/upscaling: Upscale Image By",
    { image: IMAGE, upscale_method: SCALING, scale_by: float(1, 0.01, 8) },
    ["IMAGE"],
  ),
  ImageInvert: node("image/color: Invert Image Colors", { image: IMAGE }, ["IMAGE"]),
  ImageBatch: node("image: Batch Images", { image1: IMAGE, image2: IMAGE }, ["IMAGE"]),
  SaveImage: outputNode("image: Save Image", { images: IMAGE, filename_prefix: prefix("ComfyUI") }, ["IMAGE"], {
    output_name: ["images"],
  }),
  PreviewImage: outputNode("image: Preview Image", { images: IMAGE }, ["IMAGE"], { output_name: ["images"] }),
  SaveAnimatedPNG: outputNode(
    "image: Save Animated PNG",
    { images: IMAGE, filename_prefix: prefix("ComfyUI"), fps: float(6, 0.01, 1000), compress_level: int(4, 0, 9) },
    ["IMAGE"],
    { output_name: ["images"] },
  ),

  PrimitiveInt: node(
    "utilities/primitive: Int",
    { value: ["INT", { min: -INT64, max: INT64, control_after_generate: "fixed" }] },
    ["INT"],
  ),
  PrimitiveFloat: node("utilities/primitive: Float", { value: ["FLOAT", { min: -INT64, max: INT64, step: 0.1 }] }, [
    "FLOAT",
  ]),
  PrimitiveBoolean: node("utilities/primitive: Boolean", { value: ["BOOLEAN", {}] }, ["BOOLEAN"]),
  PrimitiveString: node("utilities/primitive: Text", { value: ["STRING", { multiline: false }] }, ["STRING"]),
  PrimitiveStringMultiline: node("utilities/primitive: Text (Multiline)", { value: ["STRING", { multiline: true }] }, [
    "STRING",
  ]),
  PreviewAny: outputNode("utilities: Preview as Text", { source: ["*", {}] }, ["STRING"]),

  LoadAudio: node("audio: Load Audio", { audio: ["COMBO", { options: [], audio_upload: true }] }, ["AUDIO"]),
  EmptyAudio: node(
    "audio: Empty Audio",
    {
      duration: ["FLOAT", { default: 60, min: 0, max: UINT64, step: 0.01 }],
      sample_rate: int(44100, 1, 192000),
      channels: int(2, 1, 2),
    },
    ["AUDIO"],
  ),
  SaveAudio: outputNode(
    "audio: Save Audio (FLAC)",
    { audio: ["AUDIO"], filename_prefix: prefix("audio/ComfyUI") },
    ["AUDIO"],
    { output_name: ["audio"] },
  ),
  PreviewAudio: outputNode("audio: Preview Audio", { audio: ["AUDIO"] }, ["AUDIO"], { output_name: ["audio"] }),

  LoadVideo: node("video: Load Video", { file: ["COMBO", { options: [], video_upload: true }] }, ["VIDEO"]),
  CreateVideo: node("video: Create Video", { images: IMAGE, fps: float(30, 1, 120, 1) }, ["VIDEO"], {
    optional: { audio: ["AUDIO"], bit_depth: int(8, 8, 10, { step: 2 }) },
  }),
  SaveVideo: outputNode(
    "video: Save Video",
    {
      video: ["VIDEO"],
      filename_prefix: prefix("video/ComfyUI"),
      format: branches(["auto", "mp4", "mkv", "webm"], { codec: CODEC }),
    },
    ["VIDEO"],
    { output_name: ["video"], optional: { codec: [CODEC[0], { ...CODEC[1], hidden: true }] } },
  ),

  OpenAIDalle3: node(
    "partner/image/OpenAI: OpenAI DALL·E 3",
    { prompt: ["STRING", { default: "", multiline: true }] },
    ["IMAGE"],
    {
      optional: {
        seed: int(0, 0, 2 ** 31 - 1, { control_after_generate: true }),
        quality: combo("standard", "hd"),
        style: combo("natural", "vivid"),
        size: combo("1024x1024", "1024x1792", "1792x1024"),
      },
      python_module: "comfy_api_nodes.nodes_openai",
      api_node: true,
      price_badge: {
        engine: "jsonata",
        depends_on: {
          widgets: ["size", "quality"].map((name) => ({ name, type: "COMBO" })),
          inputs: [],
          input_groups: [],
        },
        expr: '{"type": "usd", "usd": (4 + (widgets.quality = "hd" ? 4 : 0) + (widgets.size = "1024x1024" ? 0 : 4)) / 100}',
      },
    },
  ),
};
