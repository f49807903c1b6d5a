format: 1
title: Real-ESRGAN 4x
description: Enlarges a picture four times, quickly and faithfully.
family: Real-ESRGAN
kind: upscale
skill: upscaling
models:
  - url: https://huggingface.co/Comfy-Org/Real-ESRGAN_repackaged/resolve/main/RealESRGAN_x4plus.safetensors
    folder: upscale_models
