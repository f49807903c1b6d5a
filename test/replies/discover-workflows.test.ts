import { outline, snapshots } from "../support/replies.ts";
import { once, whileDown, withFile } from "./setup.ts";

snapshots({
  "a blueprint": () => once("discover_workflows", { query: "invert colors", limit: 1 }),
  "the saved workflows": () => once("discover_workflows", { source: "server" }),
  templates: () => once("discover_workflows", { source: "template" }),
  "local files": async () => (await withFile()).call("discover_workflows", { source: "local" }),
  packs: async () => outline(await once("discover_workflows", { source: "pack", query: "z-image-turbo", limit: 1 }), 1),
  "a query": () => once("discover_workflows", { source: "server", query: "image to image", limit: 1 }),
  "no match": () => once("discover_workflows", { query: "zzzzqq" }),
  "an absent folder": () => once("discover_workflows", { directory_path: "absent" }),
  "ComfyUI is down": () => whileDown("discover_workflows", { source: "server" }),
});
