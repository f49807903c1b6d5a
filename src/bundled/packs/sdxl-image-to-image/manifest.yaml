format: 1
title: SDXL image to image
description: Redraws a picture in a new style and keeps its composition.
family: SDXL
kind: image-to-image
skill: sdxl
models:
  - url: https://huggingface.co/stabilityai/stable-diffusion-xl-base-1.0/resolve/main/sd_xl_base_1.0.safetensors
    folder: checkpoints
