format: 1
title: SeedVR2 7B
description: Enlarges a soft or damaged picture and rebuilds its detail.
family: SeedVR2
kind: upscale
skill: upscaling
size: 8804682957
models:
  - url: https://huggingface.co/Comfy-Org/SeedVR2/resolve/main/diffusion_models/seedvr2_7b_int8_convrot.safetensors
    folder: diffusion_models
  - url: https://huggingface.co/Comfy-Org/SeedVR2/resolve/main/vae/seedvr2_ema_vae_fp16.safetensors
    folder: vae
