format: 1
title: Flux.2 klein 4B
description: Pictures in 4 steps from a small model.
family: Flux.2
kind: text-to-image
skill: flux-2
size: 12455405158
models:
  - url: https://huggingface.co/black-forest-labs/FLUX.2-klein-4b-fp8/resolve/main/flux-2-klein-4b-fp8.safetensors
    folder: diffusion_models
  - url: https://huggingface.co/Comfy-Org/z_image_turbo/resolve/main/split_files/text_encoders/qwen_3_4b.safetensors
    folder: text_encoders
  - url: https://huggingface.co/Comfy-Org/flux2-dev/resolve/main/split_files/vae/flux2-vae.safetensors
    folder: vae
