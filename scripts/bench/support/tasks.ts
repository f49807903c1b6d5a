// Everyday tasks, as an assistant would call them. The benchmark counts their bytes; a test holds them to it.
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import imageToImage from "../../../src/mock/demos/image-to-image.json" with { type: "json" };
import paid from "../../../src/mock/demos/paid-image.json" with { type: "json" };
import subgraph from "../../../src/mock/demos/subgraph.json" with { type: "json" };
import textToImage from "../../../src/mock/demos/text-to-image.json" with { type: "json" };
import { encodePng } from "../../../src/mock/media/png.ts";
import { largeWorkflow } from "./large.ts";

export interface Scene {
  checkpoint: string;
  workspace: string;
  stateFolder: string;
  /** The text that the last call gave. */
  reply?: string;
}

export interface Task {
  name: string;
  /** Arguments and reply text together. */
  maxBytes?: number;
  calls(scene: Scene): Iterable<[tool: string, args: object]>;
}

const saved = (name: string): string => `server:bench/${name}`;
/** Small enough for a CPU. */
const SMALL = { steps: 2, width: 128, height: 128 };
const run = (workflow_ref: string, overrides: object, more = {}): [string, object] => [
  "workflow_run",
  { workflow_ref, overrides, ...more },
];

function aPicture({ workspace }: Scene): string {
  const files = readdirSync(join(workspace, "comfyui"), { recursive: true, encoding: "utf8" });
  return join("comfyui", files.find((file) => file.endsWith(".png")) ?? "");
}

/** Makes the first task's run a week old. */
function letAWeekPass({ stateFolder }: Scene): void {
  using ledger = new DatabaseSync(join(stateFolder, "v1", "ledger.db"), { timeout: 10_000 });
  ledger.exec("UPDATE runs SET created_at = created_at - 7 * 86400000 WHERE number = 1");
}

const larger = {
  1: { class_type: "LoadImage", inputs: { image: "example.png" } },
  2: { class_type: "ImageScaleBy", inputs: { image: ["1", 0], upscale_method: "lanczos", scale_by: 2 } },
  3: { class_type: "SaveImage", inputs: { images: ["2", 0], filename_prefix: "larger" } },
};

const photos = run(saved("larger"), {}, { each: "photos", output_dir: "large" });

export const TASKS: Task[] = [
  {
    name: "Run a saved workflow with new values, and see the picture",
    maxBytes: 1000,
    calls: () => [run(saved("t2i"), { positive_prompt: "a red fox in snow", seed: 42, ...SMALL })],
  },
  {
    name: "A fox, with whatever is installed",
    calls: () => [run("auto:text-to-image", { positive_prompt: "a fox", ...SMALL })],
  },
  {
    name: "Portrait 2:3 at 1.5 megapixels",
    calls: () => [run(saved("t2i"), { aspect_ratio: "2:3", megapixels: 1.5 }, { dry_run: true })],
  },
  {
    name: "Feed the last output into image-to-image",
    maxBytes: 900,
    calls: () => [run(saved("i2i"), { image: "run:last", positive_prompt: "watercolour", steps: 2 })],
  },
  {
    name: "Rerun a PNG with my checkpoint",
    maxBytes: 1000,
    calls: (scene) => [run(aPicture(scene), { checkpoint: scene.checkpoint })],
  },
  {
    name: "What does this need, and how many GB?",
    calls: () => [["get_workflow", { workflow_ref: "pack:z-image-turbo" }]],
  },
  {
    name: "Insert a node, keep the layout, run",
    maxBytes: 1300,
    calls: () => [
      ["insert_node", { workflow_ref: saved("t2i"), node_class: "ImageInvert", save_as: "inverted.json" }],
      run("inverted.json", SMALL),
    ],
  },
  {
    name: "Three seeds by two cfg values, on one sheet",
    maxBytes: 1400,
    calls: () => [run(saved("t2i"), { ...SMALL, steps: 1 }, { sweep: { seed: [1, 2, 3], cfg: [4, 7] }, timeout: 120 })],
  },
  { name: "What will this cost?", calls: () => [["get_workflow", { workflow_ref: saved("paid") }]] },
  {
    name: "Change a subgraph workflow, and show what would be sent",
    maxBytes: 3000,
    calls: () => [run(saved("subgraph"), { positive_prompt: "a harbour at dawn", seed: 5 }, { dry_run: true })],
  },
  {
    name: "A misspelt name, a missing model, a 64-bit seed",
    calls: () => [
      run(saved("t2i"), { stpes: 4 }),
      run(saved("t2i"), { checkpoint: "missing.safetensors" }),
      run(saved("t2i"), { seed: "18446744073709551615", ...SMALL }),
    ],
  },
  {
    name: "Find last week's fox and make it larger",
    maxBytes: 1000,
    *calls(scene) {
      letAWeekPass(scene);
      yield ["show_output", { query: "last week's fox" }];
      yield run(saved("larger"), { image: `run:${/^[\da-f]{8}/m.exec(scene.reply ?? "")}` });
    },
  },
  { name: "Why was that slow?", maxBytes: 400, calls: () => [["show_output", { prompt_id: "last" }]] },
  {
    name: "Replace the lamp in this photo",
    maxBytes: 1200,
    *calls(scene) {
      copyFileSync(join(scene.workspace, aPicture(scene)), join(scene.workspace, "room.png"));
      yield ["show_output", { path: "room.png", grid: true }];
      const lamp = { image: "room.png", mask: { box: [20, 10, 30, 40] }, positive_prompt: "a brass lamp" };
      yield run("auto:inpaint", { ...lamp, steps: 1, megapixels: 0.02 });
    },
  },
  {
    name: "Put 30 photos through a workflow, and stop",
    maxBytes: 1000,
    *calls(scene) {
      const [picture, folder] = [join(scene.workspace, aPicture(scene)), join(scene.workspace, "photos")];
      mkdirSync(folder);
      for (let n = 1; n <= 30; n++) copyFileSync(picture, join(folder, `IMG_${n}.png`));
      yield ["workflow_run", { ...photos[1], await: false }];
      yield ["interrupt_workflow", {}];
    },
  },
  { name: "Go on with those photos", maxBytes: 1000, calls: () => [photos] },
  {
    name: "Forty prompts from a spreadsheet, with a file name each",
    maxBytes: 1000,
    *calls({ workspace }) {
      const lines = Array.from({ length: 40 }, (_, n) => `card ${n + 1};a fox, number ${n + 1};${n + 1};4,5`);
      writeFileSync(join(workspace, "cards.csv"), `\uFEFFName;Prompt;Seed;CFG\r\n${lines.join("\r\n")}\r\n`);
      yield run(
        saved("t2i"),
        { width: 64, height: 64, steps: 1 },
        { each: "cards.csv", output_dir: "cards", timeout: 600 },
      );
    },
  },
  {
    name: "Which of my LoRAs go with this model, and their trigger words?",
    maxBytes: 500,
    calls: ({ checkpoint }) => [["list_models", { fits: checkpoint, folder: "loras" }]],
  },
  {
    name: "Three LoRAs for one run",
    maxBytes: 1200,
    calls({ reply = "" }) {
      const loras = Array.from(reply.matchAll(/^(.+)\.safetensors: /gm), ([, name]) => `${name}:0.6`).slice(0, 3);
      return [run(saved("t2i"), { loras, ...SMALL })];
    },
  },
  {
    name: "Understand a 420-node workflow, and switch a group for one run",
    maxBytes: 6000,
    calls: () => [
      ["get_workflow", { workflow_ref: saved("large") }],
      run(saved("large"), { groups: { "upscale 2": false }, ...SMALL }, { timeout: 300 }),
    ],
  },
  {
    name: "Add an upscale step to my workflow",
    maxBytes: 600,
    calls: () => [
      [
        "edit_workflow",
        {
          workflow_ref: saved("t2i"),
          operations: [{ op: "insert", workflow_ref: saved("larger") }],
          save_as: "upscaled.json",
        },
      ],
    ],
  },
  {
    name: "Remake a picture from Forge",
    maxBytes: 1000,
    *calls(scene) {
      const model = scene.checkpoint.replace(/\.\w+$/, "");
      const settings = `Steps: 2, Sampler: DPM++ 2M, Schedule type: Karras, CFG scale: 5, Seed: 77, Size: 64x64, Model: ${model}`;
      const second = "Denoising strength: 0.4, Hires upscale: 2, Hires steps: 1, Hires upscaler: Lanczos";
      const text = `a heron, [fog]\nNegative prompt: blurry\n${settings}, ${second}, ADetailer model: face_yolov8n.pt`;
      writeFileSync(
        join(scene.workspace, "forge.png"),
        encodePng([{ width: 1, height: 1, rgb: new Uint8Array(3) }], { parameters: text }),
      );
      yield run("forge.png", {});
    },
  },
];

/** Saves the workflows that the tasks name, set to the server's first checkpoint, which it gives. */
export async function furnish(url: string): Promise<string> {
  const [checkpoint = ""] = (await (await fetch(`${url}/models/checkpoints`)).json()) as string[];
  for (const [name, workflow] of Object.entries({
    t2i: textToImage,
    i2i: imageToImage,
    paid,
    subgraph,
    larger,
    large: largeWorkflow(),
  })) {
    const body = JSON.stringify(workflow).replace(/"[^"]*emaonly[^"]*"/g, () => JSON.stringify(checkpoint));
    await fetch(`${url}/userdata/${encodeURIComponent(`workflows/bench/${name}.json`)}`, { method: "POST", body });
  }
  return checkpoint;
}
