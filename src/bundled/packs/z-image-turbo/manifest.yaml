format: 1
title: Z-Image Turbo
description: Photographic pictures, with English or Chinese lettering, in 8 steps.
family: Z-Image
kind: text-to-image
skill: z-image
size: 20830591386
models:
  - url: https://huggingface.co/Comfy-Org/z_image_turbo/resolve/main/split_files/diffusion_models/z_image_turbo_bf16.safetensors
    folder: diffusion_models
  - url: https://huggingface.co/Comfy-Org/z_image_turbo/resolve/main/split_files/text_encoders/qwen_3_4b.safetensors
    folder: text_encoders
  - url: https://huggingface.co/Comfy-Org/z_image_turbo/resolve/main/split_files/vae/ae.safetensors
    folder: vae
