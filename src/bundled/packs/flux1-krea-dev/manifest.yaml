format: 1
title: Flux.1 Krea dev
description: Natural-looking photographs; takes Flux.1 dev LoRAs.
family: Flux.1
kind: text-to-image
skill: flux-1
size: 22226455757
models:
  - url: https://huggingface.co/Comfy-Org/FLUX.1-Krea-dev_ComfyUI/resolve/main/split_files/diffusion_models/flux1-krea-dev_fp8_scaled.safetensors
    folder: diffusion_models
  - url: https://huggingface.co/comfyanonymous/flux_text_encoders/resolve/main/clip_l.safetensors
    folder: text_encoders
  - url: https://huggingface.co/comfyanonymous/flux_text_encoders/resolve/main/t5xxl_fp16.safetensors
    folder: text_encoders
  - url: https://huggingface.co/Comfy-Org/Lumina_Image_2.0_Repackaged/resolve/main/split_files/vae/ae.safetensors
    folder: vae
