format: 1
title: Flux.2 dev
description: Close following of long prompts, from a very large model.
family: Flux.2
kind: text-to-image
skill: flux-2
models:
  - url: https://huggingface.co/Comfy-Org/flux2-dev/resolve/main/split_files/diffusion_models/flux2_dev_fp8mixed.safetensors
    folder: diffusion_models
  - url: https://huggingface.co/Comfy-Org/flux2-dev/resolve/main/split_files/text_encoders/mistral_3_small_flux2_bf16.safetensors
    folder: text_encoders
  - url: https://huggingface.co/Comfy-Org/flux2-dev/resolve/main/split_files/vae/flux2-vae.safetensors
    folder: vae
