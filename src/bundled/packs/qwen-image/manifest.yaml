format: 1
title: Qwen-Image 2512
description: Posters, signs and other pictures with much lettering, in 4 steps.
family: Qwen-Image
kind: text-to-image
skill: qwen-image
size: 31782757990
models:
  - url: https://huggingface.co/Comfy-Org/Qwen-Image_ComfyUI/resolve/main/split_files/diffusion_models/qwen_image_2512_fp8_e4m3fn.safetensors
    folder: diffusion_models
  - url: https://huggingface.co/lightx2v/Qwen-Image-2512-Lightning/resolve/main/Qwen-Image-2512-Lightning-4steps-V1.0-fp32.safetensors
    folder: loras
  - url: https://huggingface.co/Comfy-Org/Qwen-Image_ComfyUI/resolve/main/split_files/text_encoders/qwen_2.5_vl_7b_fp8_scaled.safetensors
    folder: text_encoders
  - url: https://huggingface.co/Comfy-Org/Qwen-Image_ComfyUI/resolve/main/split_files/vae/qwen_image_vae.safetensors
    folder: vae
