format: 1
title: Stable Diffusion 1.5
description: Small pictures on almost any GPU, or on a CPU.
family: SD 1.5
kind: text-to-image
skill: sd-1.5
models:
  - url: https://huggingface.co/Comfy-Org/stable-diffusion-v1-5-archive/resolve/main/v1-5-pruned-emaonly-fp16.safetensors
    folder: checkpoints
