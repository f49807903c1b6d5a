format: 1
title: SDXL
description: Stable Diffusion XL, or any checkpoint trained from it.
family: SDXL
kind: text-to-image
skill: sdxl
models:
  - url: https://huggingface.co/stabilityai/stable-diffusion-xl-base-1.0/resolve/main/sd_xl_base_1.0.safetensors
    folder: checkpoints
