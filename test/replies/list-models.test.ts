import { checkpoint, unet, unetLora, vae, withModels } from "../models/files.ts";
import { snapshots } from "../support/replies.ts";
import { once, setup, whileDown } from "./setup.ts";

const FILES = {
  "checkpoints/mine.safetensors": checkpoint(unet(2048)),
  "loras/ink.safetensors": unetLora(2048),
  "loras/ink.metadata.json": '{"base_model":"Pony","trainedWords":["inky"],"usage_tips":"{\\"strength\\":0.7}"}',
  "loras/old.safetensors": unetLora(768),
  "loras/pickled.pt": "PK",
  "vae/four.safetensors": vae(4),
};

snapshots({
  "what fits a model": async () => (await withModels(FILES)).call("list_models", { fits: "mine" }),
  "what fits a file of no known family": async () => (await withModels(FILES)).call("list_models", { fits: "pickled" }),
  "every folder": () => once("list_models"),
  "one folder": () => once("list_models", { folder: "loras" }),
  "a query": () => once("list_models", { query: "ink" }),
  "no match": () => once("list_models", { query: "zebra" }),
  "a page": async () => {
    const { call, mock } = await setup();
    mock.models.loras = ["a", "b", "c", "d"].map((name) => `${name}.safetensors`);
    return call("list_models", { folder: "loras", limit: 2, offset: 1 });
  },
  "an unknown folder": () => once("list_models", { folder: "lorass" }),
  "ComfyUI is down": () => whileDown("list_models"),
});
