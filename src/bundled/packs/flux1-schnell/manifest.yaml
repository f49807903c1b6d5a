format: 1
title: Flux.1 schnell
description: Pictures in 4 steps from one checkpoint file.
family: Flux.1
kind: text-to-image
skill: flux-1
size: 17233556275
models:
  - url: https://huggingface.co/Comfy-Org/flux1-schnell/resolve/main/flux1-schnell-fp8.safetensors
    folder: checkpoints
