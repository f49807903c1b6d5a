// A long history, written straight into the ledger.
import { loadSettings } from "../../../src/base/settings.ts";
import type { Services } from "../../../src/services/context.ts";
import { Ledger } from "../../../src/services/store/ledger.ts";
import { openServices } from "../../../src/tools/services.ts";
import type { Prompt } from "../../../src/workflow/prompt.ts";
import type { Env } from "./stage.ts";

const SUBJECTS = "fox owl harbour lighthouse portrait castle forest robot city dragon teapot".split(" ");

export function promptOf(index: number): Prompt {
  const text = `a ${SUBJECTS[index % SUBJECTS.length]} in golden light, detail${index % 5000}, soft focus, 35 mm film`;
  const node = (class_type: string, inputs: Record<string, unknown>): Prompt[string] => ({ class_type, inputs });
  return {
    1: node("CheckpointLoaderSimple", { ckpt_name: `base_v${index % 7}.safetensors` }),
    2: node("LoraLoader", { lora_name: index % 3 ? "clay.safetensors" : "InkWash.safetensors", model: ["1", 0] }),
    3: node("CLIPTextEncode", { text, clip: ["1", 1] }),
    4: node("CLIPTextEncode", { text: "blurry", clip: ["1", 1] }),
    5: node("KSampler", { seed: index, steps: 20, model: ["2", 0], positive: ["3", 0], negative: ["4", 0] }),
    6: node("VAEDecode", { samples: ["5", 0], vae: ["1", 2] }),
    7: node("SaveImage", { images: ["6", 0], filename_prefix: "ComfyUI" }),
  };
}

/** `path` is the picture that stands for every run's copy. */
export async function fillHistory(env: Env, count: number, path?: string): Promise<Services> {
  const services = await openServices(loadSettings({ ...env, COMFYUI_CONFIG_DIR: env.HOME }));
  const ledger = new Ledger(services);
  ledger.database.transaction(() => {
    for (let index = 0; index < count; index++) {
      const id = crypto.randomUUID();
      const createdAt = Date.now() - (count - index) * 300_000;
      const run = { id, state: "queued", server: "http://elsewhere", ref: "t2i.json", request: {}, createdAt } as const;
      const file = { node: "7", filename: `ComfyUI_${index}_.png`, subfolder: "", type: "output", path };
      ledger.add(run, { prompt: promptOf(index) });
      ledger.end(id, index % 50 ? "succeeded" : "failed", { seconds: 5 }, [file]);
      ledger.close(id);
      if (index % 500 === 0) ledger.database.run("INSERT INTO stars VALUES (?)", id);
    }
  });

  return services;
}
