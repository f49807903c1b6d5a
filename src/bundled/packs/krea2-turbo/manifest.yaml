format: 1
title: Krea 2 Turbo
description: Photographs and illustration in a wide range of styles, in 8 steps.
family: Krea 2
kind: text-to-image
skill: krea-2
models:
  - url: https://huggingface.co/Comfy-Org/Krea-2/resolve/main/diffusion_models/krea2_turbo_fp8_scaled.safetensors
    folder: diffusion_models
  - url: https://huggingface.co/Comfy-Org/Krea-2/resolve/main/text_encoders/qwen3vl_4b_fp8_scaled.safetensors
    folder: text_encoders
  - url: https://huggingface.co/Comfy-Org/Krea-2/resolve/main/vae/qwen_image_vae.safetensors
    folder: vae
