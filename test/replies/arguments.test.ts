import { snapshots } from "../support/replies.ts";
import { once } from "./setup.ts";

snapshots({
  "an unknown tool": () => once("workflow_rnu"),
  "a tool that is switched off": () => once("canvas", { action: "tabs" }, { env: { COMFYUI_TOOLS: "core" } }),
  "an unknown argument": () => once("list_models", { fodler: "loras" }),
  "a missing argument": () => once("list_connections"),
  "an argument of the wrong type": () => once("list_models", { limit: "many" }),
  "an unknown action": () => once("process", { action: "pause" }),
});
