format: 1
title: Krea 2 Turbo with a style LoRA
description: Ink-wash pictures in 8 steps; swap the LoRA for another style.
family: Krea 2
kind: text-to-image
skill: krea-2
size: 19112604467
models:
  - url: https://huggingface.co/Comfy-Org/Krea-2/resolve/main/diffusion_models/krea2_turbo_fp8_scaled.safetensors
    folder: diffusion_models
  - url: https://huggingface.co/Comfy-Org/Krea-2/resolve/main/text_encoders/qwen3vl_4b_fp8_scaled.safetensors
    folder: text_encoders
  - url: https://huggingface.co/Comfy-Org/Krea-2/resolve/main/vae/qwen_image_vae.safetensors
    folder: vae
  - url: https://huggingface.co/Comfy-Org/Krea-2/resolve/main/loras/krea2_darkbrush.safetensors
    folder: loras
