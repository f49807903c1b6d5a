import { snapshots } from "../support/replies.ts";
import { once, setup, whileDown } from "./setup.ts";

snapshots({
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
