format: 1
title: ACE-Step 1.5 Turbo
description: Music, sung or instrumental, from a style and lyrics, in 8 steps.
family: ACE-Step
kind: text-to-audio
skill: ace-step
size: 10737418240
models:
  - url: https://huggingface.co/Comfy-Org/ace_step_1.5_ComfyUI_files/resolve/main/checkpoints/ace_step_1.5_turbo_aio.safetensors
    folder: checkpoints
