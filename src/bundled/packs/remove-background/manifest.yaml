format: 1
title: BiRefNet background removal
description: Cuts the subject out, as a PNG with transparency.
family: BiRefNet
kind: remove-background
skill: inpainting
size: 429496730
models:
  - url: https://huggingface.co/Comfy-Org/BiRefNet/resolve/main/background_removal/birefnet.safetensors
    folder: background_removal
