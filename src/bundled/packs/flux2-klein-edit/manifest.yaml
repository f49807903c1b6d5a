format: 1
title: Flux.2 klein 4B edit
description: Changes a picture as a sentence asks, in 4 steps; the lightest editing pack.
family: Flux.2
kind: image-edit
skill: flux-2
size: 12455405158
models:
  - url: https://huggingface.co/black-forest-labs/FLUX.2-klein-4b-fp8/resolve/main/flux-2-klein-4b-fp8.safetensors
    folder: diffusion_models
  - url: https://huggingface.co/Comfy-Org/z_image_turbo/resolve/main/split_files/text_encoders/qwen_3_4b.safetensors
    folder: text_encoders
  - url: https://huggingface.co/Comfy-Org/flux2-dev/resolve/main/split_files/vae/flux2-vae.safetensors
    folder: vae
