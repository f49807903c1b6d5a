format: 1
title: Wan 2.2 5B text to video
description: Silent 24 fps video from one small model; the lightest video pack.
family: Wan 2.2
kind: text-to-video
skill: wan-2.2
size: 18146236826
models:
  - url: https://huggingface.co/Comfy-Org/Wan_2.2_ComfyUI_Repackaged/resolve/main/split_files/diffusion_models/wan2.2_ti2v_5B_fp16.safetensors
    folder: diffusion_models
  - url: https://huggingface.co/Comfy-Org/Wan_2.1_ComfyUI_repackaged/resolve/main/split_files/text_encoders/umt5_xxl_fp8_e4m3fn_scaled.safetensors
    folder: text_encoders
  - url: https://huggingface.co/Comfy-Org/Wan_2.2_ComfyUI_Repackaged/resolve/main/split_files/vae/wan2.2_vae.safetensors
    folder: vae
