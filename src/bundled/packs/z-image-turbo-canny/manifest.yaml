format: 1
title: Z-Image Turbo with edge control
description: A new picture that follows the outlines of another.
family: Z-Image
kind: controlnet
skill: z-image
size: 23837068493
models:
  - url: https://huggingface.co/Comfy-Org/z_image_turbo/resolve/main/split_files/diffusion_models/z_image_turbo_bf16.safetensors
    folder: diffusion_models
  - url: https://huggingface.co/Comfy-Org/z_image_turbo/resolve/main/split_files/text_encoders/qwen_3_4b.safetensors
    folder: text_encoders
  - url: https://huggingface.co/Comfy-Org/z_image_turbo/resolve/main/split_files/vae/ae.safetensors
    folder: vae
  - url: https://huggingface.co/alibaba-pai/Z-Image-Turbo-Fun-Controlnet-Union/resolve/main/Z-Image-Turbo-Fun-Controlnet-Union.safetensors
    folder: model_patches
