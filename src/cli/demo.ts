import { loadSettings } from "../base/settings.ts";
import { withServices } from "./services.ts";
import { callAndPrint } from "./terminal.ts";

const CALL = {
  workflow_ref: "server:workflows/text-to-image.json",
  overrides: { positive_prompt: "a mountain lake at sunset", seed: 7, steps: 12, width: 768, height: 512 },
};

export async function demo(): Promise<void> {
  console.log("An assistant would make this one call. It goes to a mock ComfyUI, which draws a stand-in picture.\n");
  console.log(`comfyui_workflow_run ${JSON.stringify(CALL)}\n`);
  const settings = loadSettings({
    ...process.env,
    MOCK: "true",
    COMFYUI_CLOUD: "false",
    COMFYUI_TOOLS: "core",
    COMFYUI_DISABLE_WORKSPACE_SAVE: "false",
  });
  await withServices((services) => callAndPrint("workflow_run", { ...CALL, max_images: 0 }, {}, services), settings);
}
