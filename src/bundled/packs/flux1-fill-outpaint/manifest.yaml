format: 1
title: Flux.1 Fill outpainting
description: Extends a picture beyond its edges.
family: Flux.1
kind: outpaint
skill: inpainting
size: 34144990003
models:
  - url: https://huggingface.co/Comfy-Org/flux1-dev/resolve/main/split_files/diffusion_models/flux1-fill-dev.safetensors
    folder: diffusion_models
  - url: https://huggingface.co/comfyanonymous/flux_text_encoders/resolve/main/clip_l.safetensors
    folder: text_encoders
  - url: https://huggingface.co/comfyanonymous/flux_text_encoders/resolve/main/t5xxl_fp16.safetensors
    folder: text_encoders
  - url: https://huggingface.co/Comfy-Org/Lumina_Image_2.0_Repackaged/resolve/main/split_files/vae/ae.safetensors
    folder: vae
