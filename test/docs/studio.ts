// The computer that the manual's examples assume: a mock ComfyUI, stand-ins for the outside, and the files they name.
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import PAID from "../../src/mock/demos/paid-image.json" with { type: "json" };
import { checkpoint, unet, unetLora, writeModels } from "../models/files.ts";
import { comfyRoot, HF, host, published, safetensors } from "../provision/hub.ts";
import { node, saved } from "../runs/setup.ts";
import { easel, mockComfy } from "../support/easel.ts";
import { writeFiles } from "../support/install.ts";
import { png, pngChunk } from "../support/pictures.ts";
import { mockRegistry } from "../support/registry.ts";
import { scratch } from "../support/scratch.ts";
import { pageNamed } from "./pages.ts";

const TILE = png(64, 48, (x) => (x < 32 ? [255, 255, 255] : [0, 0, 0]));
const ROOM = await new Bun.Image(TILE).resize(640, 480).jpeg().buffer();
const FORGE_TEXT = "a fox\nSteps: 4, Sampler: Euler, CFG scale: 7, Seed: 77, Size: 64x64, Model: dreamshaper_8";
const FROM_FORGE = png(8, 8, () => [0, 0, 0], { chunks: [pngChunk("tEXt", `parameters\0${FORGE_TEXT}`)] });
const MODEL = published(safetensors(2000));
const UPSCALE = {
  1: node("LoadImage", { image: "example.png" }),
  2: node("ImageScaleBy", { image: ["1", 0], upscale_method: "lanczos", scale_by: 2 }),
  3: saved("2"),
};

/** The mock's text-to-image workflow, made small. */
function smallWorkflow(mock) {
  const workflow = JSON.parse(mock.userData.text("workflows/text-to-image.json"));
  workflow.nodes.find(({ type }) => type === "EmptyLatentImage").widgets_values = [64, 64, 1];
  return workflow;
}

/** One whose checkpoint has to be downloaded. */
function sharedWorkflow(mock) {
  const workflow = smallWorkflow(mock);
  const name = "shared.safetensors";
  Object.assign(
    workflow.nodes.find(({ type }) => type === "CheckpointLoaderSimple"),
    { widgets_values: [name], properties: { models: [{ name, directory: "checkpoints", url: `${HF}/${name}` }] } },
  );
  return workflow;
}

/** Two steps after the decoder, each in a group of its own. */
const GROUPED = ["Face detail", "Upscale"].flatMap((title) => [
  { op: "insert", node_class: "ImageScaleBy", target: "output", as: `step${title[0]}` },
  { op: "group", nodes: [`step${title[0]}`], title },
]);

async function succeeding(reply) {
  const { isError, text, data } = await reply;
  if (isError) throw new Error(text);
  return data;
}

export async function openStudio() {
  const root = comfyRoot();
  writeModels(root, {
    "checkpoints/dreamshaper_8.safetensors": checkpoint(unet(768)),
    "loras/ink.safetensors": unetLora(768),
    "loras/clay.safetensors": unetLora(768),
  });
  const searches = { "/api/models": { json: [] }, "/api/v1/models": { json: { items: [] } } };
  const routes = new Proxy(searches, { get: (_, path) => (path.includes("/resolve/") ? MODEL : searches[path]) });
  const [mock, hub] = await Promise.all([mockComfy({ root }), host(routes)]);
  const registry = mockRegistry([
    { id: "comfyui-kjnodes", versions: [{ version: "1.1.0" }] },
    { id: "rgthree-comfy", repository: "https://github.com/rgthree/rgthree-comfy", versions: [{ version: "1.0.0" }] },
  ]);
  const product = await easel(mock.url, {
    COMFYUI_SERVER_URL__GPU: mock.url,
    COMFYUI_ROOT: root,
    COMFYUI_REGISTRY_URL: registry.url,
    HF_ENDPOINT: hub.url,
    COMFYUI_CIVITAI_URL: hub.url,
    // No example finds this machine's programs, opens its browser, or gets past the stand-ins.
    PATH: scratch(),
    BROWSER: join(root, "no-browser"),
    HTTPS_PROXY: hub.url,
    TERM: "xterm",
  });
  const { call, env, workspace } = product;

  // A client starts the server without this environment, so the addresses are stored too.
  const stored = Object.entries(env).filter(([name]) => /_URL|ENDPOINT|_ROOT/.test(name));
  writeFiles(env.COMFYUI_CONFIG_DIR, { "settings.env": stored.map((pair) => pair.join("=")).join("\n") });
  mkdirSync(join(env.HOME, ".cursor"));
  writeFiles(workspace, {
    "portrait.json": JSON.stringify(smallWorkflow(mock)),
    "shared.json": JSON.stringify(sharedWorkflow(mock)),
    "paid.json": JSON.stringify(PAID),
    "upscale.json": JSON.stringify(UPSCALE),
    "nodes.json": await (await fetch(`${mock.url}/object_info`)).text(),
    "cards.csv": pageNamed("docs/batches.md").examples.find(({ kind }) => kind === "csv").text,
    "room.jpg": ROOM,
    "mask.png": TILE,
    "00012-77.png": FROM_FORGE,
    "photos/fox.png": TILE,
    "secrets.env": "HF_TOKEN=a-token-for-the-stand-in\n",
    "key.txt": "COMFY_API_KEY=a-key-for-the-mock\n",
  });
  await succeeding(call("edit_workflow", { workflow_ref: "portrait.json", operations: GROUPED }));
  for (const name of ["portrait", "favourites/sketch"])
    mock.userData.write(`workflows/${name}.json`, JSON.stringify(smallWorkflow(mock)));
  const earlier = { workflow_ref: "server:portrait", overrides: { positive_prompt: "a fox" }, max_images: 0 };
  const { prompt_id, image_refs } = await succeeding(call("workflow_run", earlier));
  copyFileSync(image_refs[0].path, join(workspace, "fox.png"));

  /** An example with its made-up ids and addresses turned into this studio's. Model hosts have settings for that. */
  const localised = (text) =>
    text
      .replaceAll("3f2a91c0", prompt_id.slice(0, 8))
      .replace(/https?:\/\/(?!huggingface\.co|civitai\.com|github\.com)[\w.:-]+/g, mock.url);
  return { ...product, mock, localised };
}
