// The files that travel inside the executable. Both compilers embed only what a literal `import()` names.

export type Text = () => Promise<{ default: unknown }>;

/** In the order that lists show them. */
export const PACKS = new Map<string, { manifest: Text; workflow: Text }>(
  Object.entries({
    "z-image-turbo": {
      manifest: () => import("./packs/z-image-turbo/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/z-image-turbo/workflow.json", { with: { type: "text" } }),
    },
    "minimax-h3-t2v": {
      manifest: () => import("./packs/minimax-h3-t2v/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/minimax-h3-t2v/workflow.json", { with: { type: "text" } }),
    },
    "minimax-h3-i2v": {
      manifest: () => import("./packs/minimax-h3-i2v/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/minimax-h3-i2v/workflow.json", { with: { type: "text" } }),
    },
    "ltx-2.3-i2v": {
      manifest: () => import("./packs/ltx-2.3-i2v/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/ltx-2.3-i2v/workflow.json", { with: { type: "text" } }),
    },
    "ltx-2.3-t2v": {
      manifest: () => import("./packs/ltx-2.3-t2v/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/ltx-2.3-t2v/workflow.json", { with: { type: "text" } }),
    },
    "krea2-turbo": {
      manifest: () => import("./packs/krea2-turbo/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/krea2-turbo/workflow.json", { with: { type: "text" } }),
    },
    "krea2-turbo-lora": {
      manifest: () => import("./packs/krea2-turbo-lora/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/krea2-turbo-lora/workflow.json", { with: { type: "text" } }),
    },
    "wan-2.2-i2v": {
      manifest: () => import("./packs/wan-2.2-i2v/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/wan-2.2-i2v/workflow.json", { with: { type: "text" } }),
    },
    "wan-2.2-t2v": {
      manifest: () => import("./packs/wan-2.2-t2v/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/wan-2.2-t2v/workflow.json", { with: { type: "text" } }),
    },
    "wan-2.2-5b": {
      manifest: () => import("./packs/wan-2.2-5b/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/wan-2.2-5b/workflow.json", { with: { type: "text" } }),
    },
    "qwen-image-edit": {
      manifest: () => import("./packs/qwen-image-edit/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/qwen-image-edit/workflow.json", { with: { type: "text" } }),
    },
    "qwen-image": {
      manifest: () => import("./packs/qwen-image/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/qwen-image/workflow.json", { with: { type: "text" } }),
    },
    "flux2-dev": {
      manifest: () => import("./packs/flux2-dev/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/flux2-dev/workflow.json", { with: { type: "text" } }),
    },
    "flux2-klein": {
      manifest: () => import("./packs/flux2-klein/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/flux2-klein/workflow.json", { with: { type: "text" } }),
    },
    "flux2-klein-edit": {
      manifest: () => import("./packs/flux2-klein-edit/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/flux2-klein-edit/workflow.json", { with: { type: "text" } }),
    },
    "flux1-krea-dev": {
      manifest: () => import("./packs/flux1-krea-dev/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/flux1-krea-dev/workflow.json", { with: { type: "text" } }),
    },
    "flux1-schnell": {
      manifest: () => import("./packs/flux1-schnell/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/flux1-schnell/workflow.json", { with: { type: "text" } }),
    },
    "flux1-fill-inpaint": {
      manifest: () => import("./packs/flux1-fill-inpaint/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/flux1-fill-inpaint/workflow.json", { with: { type: "text" } }),
    },
    "flux1-fill-outpaint": {
      manifest: () => import("./packs/flux1-fill-outpaint/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/flux1-fill-outpaint/workflow.json", { with: { type: "text" } }),
    },
    sdxl: {
      manifest: () => import("./packs/sdxl/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/sdxl/workflow.json", { with: { type: "text" } }),
    },
    "sdxl-image-to-image": {
      manifest: () => import("./packs/sdxl-image-to-image/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/sdxl-image-to-image/workflow.json", { with: { type: "text" } }),
    },
    sd15: {
      manifest: () => import("./packs/sd15/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/sd15/workflow.json", { with: { type: "text" } }),
    },
    "z-image": {
      manifest: () => import("./packs/z-image/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/z-image/workflow.json", { with: { type: "text" } }),
    },
    "z-image-turbo-canny": {
      manifest: () => import("./packs/z-image-turbo-canny/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/z-image-turbo-canny/workflow.json", { with: { type: "text" } }),
    },
    "ace-step-1.5": {
      manifest: () => import("./packs/ace-step-1.5/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/ace-step-1.5/workflow.json", { with: { type: "text" } }),
    },
    "upscale-esrgan": {
      manifest: () => import("./packs/upscale-esrgan/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/upscale-esrgan/workflow.json", { with: { type: "text" } }),
    },
    "upscale-seedvr2": {
      manifest: () => import("./packs/upscale-seedvr2/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/upscale-seedvr2/workflow.json", { with: { type: "text" } }),
    },
    "remove-background": {
      manifest: () => import("./packs/remove-background/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/remove-background/workflow.json", { with: { type: "text" } }),
    },
  }),
);

export const SKILLS = new Map<string, Text>(
  Object.entries({
    "ace-step": () => import("./skills/ace-step.md", { with: { type: "text" } }),
    debugging: () => import("./skills/debugging.md", { with: { type: "text" } }),
    "flux-1": () => import("./skills/flux-1.md", { with: { type: "text" } }),
    "flux-2": () => import("./skills/flux-2.md", { with: { type: "text" } }),
    inpainting: () => import("./skills/inpainting.md", { with: { type: "text" } }),
    "krea-2": () => import("./skills/krea-2.md", { with: { type: "text" } }),
    loras: () => import("./skills/loras.md", { with: { type: "text" } }),
    "low-memory": () => import("./skills/low-memory.md", { with: { type: "text" } }),
    "ltx-2": () => import("./skills/ltx-2.md", { with: { type: "text" } }),
    "minimax-h3": () => import("./skills/minimax-h3.md", { with: { type: "text" } }),
    prompting: () => import("./skills/prompting.md", { with: { type: "text" } }),
    "qwen-image": () => import("./skills/qwen-image.md", { with: { type: "text" } }),
    "qwen-image-edit": () => import("./skills/qwen-image-edit.md", { with: { type: "text" } }),
    "sd-1.5": () => import("./skills/sd-1.5.md", { with: { type: "text" } }),
    sdxl: () => import("./skills/sdxl.md", { with: { type: "text" } }),
    upscaling: () => import("./skills/upscaling.md", { with: { type: "text" } }),
    "wan-2.2": () => import("./skills/wan-2.2.md", { with: { type: "text" } }),
    "z-image": () => import("./skills/z-image.md", { with: { type: "text" } }),
  }),
);
