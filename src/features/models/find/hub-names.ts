// What the hubs call each family.
import type { FamilyName } from "../families.ts";

/** A word in the names of its repositories on Hugging Face, then its base models on Civitai, which matches them exactly. */
export const HUB_NAMES: Record<FamilyName, [word: string, ...civitai: string[]]> = {
  "SD 1.5": ["sd15", "SD 1.4", "SD 1.5", "SD 1.5 LCM", "SD 1.5 Hyper"],
  "SD 2": ["stable-diffusion-2", "SD 2.0", "SD 2.1", "SD 2.1 768"],
  SDXL: ["sdxl", "SDXL 1.0", "SDXL Lightning", "SDXL Hyper", "Pony", "Illustrious", "NoobAI"],
  "SDXL refiner": ["refiner"],
  "SD 3": ["stable-diffusion-3", "SD 3", "SD 3.5", "SD 3.5 Large", "SD 3.5 Medium"],
  "Flux.1": ["flux", "Flux.1 D", "Flux.1 S", "Flux.1 Krea", "Flux.1 Kontext"],
  Chroma: ["chroma", "Chroma"],
  "Flux.2 klein 4B": ["klein", "Flux.2 Klein 4B", "Flux.2 Klein 4B-base"],
  "Flux.2 klein 9B": ["klein", "Flux.2 Klein 9B", "Flux.2 Klein 9B-base"],
  "Flux.2 dev": ["flux.2", "Flux.2 D"],
  "Qwen-Image": ["qwen-image", "Qwen"],
  "Z-Image": ["z-image", "ZImageTurbo", "ZImageBase"],
  "Lumina 2": ["lumina", "Lumina"],
  "Wan 1.3B": ["wan", "Wan Video 1.3B t2v"],
  "Wan 5B": ["wan", "Wan Video 2.2 TI2V-5B"],
  "Wan 14B": [
    "wan",
    "Wan Video 14B t2v",
    "Wan Video 14B i2v 480p",
    "Wan Video 14B i2v 720p",
    "Wan Video 2.2 T2V-A14B",
    "Wan Video 2.2 I2V-A14B",
  ],
  "LTX-2": ["ltx-2", "LTXV2", "LTXV 2.3"],
  "LTX-Video": ["ltx-video", "LTXV"],
  "Krea 2": ["krea", "Krea 2"],
  "MiniMax H3": ["minimax", "MiniMax H3"],
  "ACE-Step 1.5": ["ace-step"],
  SeedVR2: ["seedvr"],
};
