// Reading and editing a canvas of 150 nodes, in the real editor. It needs what the browser tests need.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openServices } from "../../src/context.ts";
import { loadSettings } from "../../src/settings.ts";
import { invoke } from "../../src/tools/invoke.ts";
import type { Prompt } from "../../src/workflow/prompt.ts";

// Not a literal, since test code carries no types.
const support = join(import.meta.dir, "../../test/support/editor.ts");
const { FRONTENDS, TOKEN, openEditor } = await import(support);

const ROUNDS = 7;
const CHAINS = 25;

function chain(first: number): Prompt {
  const from = (offset: number, slot = 0): [string, number] => [`${first + offset}`, slot];
  const sampling = { seed: 1, steps: 20, cfg: 7, sampler_name: "euler", scheduler: "normal", denoise: 1 };
  const nodes: [string, Record<string, unknown>][] = [
    ["CheckpointLoaderSimple", { ckpt_name: "v1-5-pruned-emaonly-fp16.safetensors" }],
    ["CLIPTextEncode", { text: `picture ${first}`, clip: from(0, 1) }],
    ["EmptyLatentImage", { width: 512, height: 512, batch_size: 1 }],
    ["KSampler", { ...sampling, model: from(0), positive: from(1), negative: from(1), latent_image: from(2) }],
    ["VAEDecode", { samples: from(3), vae: from(0, 2) }],
    ["SaveImage", { filename_prefix: "a", images: from(4) }],
  ];
  return Object.fromEntries(nodes.map(([class_type, inputs], offset) => [first + offset, { class_type, inputs }]));
}

const GRAPH = Object.assign({}, ...Array.from({ length: CHAINS }, (_, index) => chain(index * 6 + 1)));

/** Runs in the page: the editor's own undo and redo of the last edit, up to where it next takes a message. */
const OWN_LOAD = `(async () => {
  const tracker = app.extensionManager.workflow.activeWorkflow.changeTracker;
  await tracker.undo();
  await new Promise((resolve) => setTimeout(resolve, 2000));
  const start = performance.now();
  await tracker.redo();
  await fetch("api/features");
  return performance.now() - start;
})()`;
const IDLE = "new Promise((resolve) => setTimeout(() => requestIdleCallback(resolve, { timeout: 3000 }), 1000))";

const median = (times: number[]): number => Math.round(times.sort((a, b) => a - b)[times.length >> 1] ?? 0);

async function measure(version: string, vue: boolean): Promise<void> {
  const editor = await openEditor(version, { vue });
  const home = mkdtempSync(join(tmpdir(), "comfy-easel-"));
  const folders = { COMFYUI_CONFIG_DIR: home, COMFYUI_STATE_DIR: home, MCP_WORKSPACE_DIR: home };
  const services = await openServices(
    loadSettings({ ...folders, COMFYUI_SERVER_URL: editor.mock.url, COMFYUI_BRIDGE_TOKEN: TOKEN }),
  );
  const caller = {
    signal: new AbortController().signal,
    oneShot: false,
    progress() {},
    approve: async () => "no" as const,
  };
  async function time(tool: string, args: object): Promise<number> {
    await editor.page.evaluate(IDLE);
    const start = performance.now();
    const reply = await invoke(tool, { ...args }, { ...services, ...caller });
    if (reply.isError) throw new Error(reply.text);
    return performance.now() - start;
  }
  const edit = (operation: object): Promise<number> =>
    time("edit_workflow", { workflow_ref: "canvas:", operations: [operation] });
  try {
    editor.mock.userData.write("workflows/large.json", JSON.stringify(GRAPH));
    await time("canvas", { action: "load", workflow_ref: "server:large" });
    const times: Record<string, number[]> = { read: [], values: [], structure: [], "the editor's own load": [] };
    for (let round = 0; round < ROUNDS; round++) {
      times.read?.push(await time("get_workflow", { workflow_ref: "canvas:" }));
      times.values?.push(await edit({ op: "set", node: "4", values: { steps: round + 1 } }));
      times.structure?.push(await edit({ op: "add", node_class: "ImageInvert" }));
      times["the editor's own load"]?.push(await editor.page.evaluate(OWN_LOAD));
    }
    times.screenshot = [await time("canvas", { action: "screenshot" })];
    const figures = Object.entries(times).map(([name, all]) => `${name} ${median(all)} ms`);
    console.log(`${version}, ${vue ? "Vue" : "classic"}: ${figures.join(", ")}`);
  } finally {
    await Promise.all([editor.close(), services.close()]);
    rmSync(home, { recursive: true });
  }
}

// An argument such as "1.62.3 vue" picks among the four.
for (const version of FRONTENDS) {
  for (const vue of [false, true]) {
    if (`${version} ${vue ? "vue" : "classic"}`.includes(process.argv[2] ?? "")) await measure(version, vue);
  }
}
