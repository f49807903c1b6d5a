import { site } from "../provision/hub.ts";
import { huggingFaceRoutes } from "../provision/hub-search.ts";
import { snapshots } from "../support/replies.ts";

const REPOSITORIES = [{ id: "acme/ink", tags: ["lora", "license:mit"], downloads: 12, files: ["ink.safetensors"] }];
const find = async (args, env) => (await site(huggingFaceRoutes(REPOSITORIES), env)).call("find_models", args);

snapshots({
  "one hub answers": () => find({ query: "ink" }),
  "an unknown kind": () => find({ query: "ink", kind: "hat" }),
  offline: () => find({ query: "ink" }, { COMFYUI_OFFLINE: "true" }),
});
