// A call for each tool and each of its features, on the files of a made-up install.
import type { Install } from "./install.ts";

const graph = { workflow_ref: "graph.json" };
const copy = { ...graph, save_as: "copy.json", overwrite: true };
const SMALL = { steps: 1, width: 64, height: 64 };
const small = (overrides: object = {}) => ({ workflow_ref: "text-to-image", overrides: { ...SMALL, ...overrides } });
const dry = (workflow_ref: string, overrides: object) => ({ workflow_ref, overrides, dry_run: true });
const edit = (...operations: object[]) => ({ ...copy, operations });
const lora = (n: number): string => `a-rather-long-name-${n}:0.5`;
let counter = 0;

/** Gives the text of the reply. */
export type Call = (tool: string, args: object) => Promise<string>;

/** The arguments of each, whose making is not timed. The tool is the first word of the name. */
export const CALLS: Record<string, (install: Install, call: Call) => object | Promise<object>> = {
  status: () => ({}),
  discover_workflows: () => ({ query: "portrait" }),
  get_workflow: () => graph,
  "get_workflow, compare": () => ({ ...graph, compare_to: "other.json" }),
  "get_workflow, a picture's": () => ({ workflow_ref: "large.png" }),
  "get_workflow, A1111's text": () => ({ workflow_ref: "forge.txt" }),
  "workflow_run, small job": () => small(),
  "workflow_run, named server": () => ({ ...small(), server: "gpu" }),
  "workflow_run, LoRAs": () => small({ loras: [1, 42, 300].map(lora) }),
  "workflow_run, sweep of 4": () => ({ ...small(), sweep: { cfg: [1, 2, 3, 4] } }),
  "workflow_run, dry": () => dry("graph.json", { seed: 5 }),
  "workflow_run, dry auto:": () => dry("auto:text-to-image", { positive_prompt: "a fox" }),
  "workflow_run, dry group": () => dry("groups.json", { groups: { "upscale 2": false } }),
  "workflow_run, dry mask": () =>
    dry("auto:inpaint", { image: "large.png", mask: { ellipse: [200, 200, 900, 700], feather: 30 } }),
  "workflow_run, dry outpaint": () => dry("auto:outpaint", { image: "large.png", left: 256 }),
  "workflow_run, dry table": () => ({ ...small(), each: "rows.csv", dry_run: true }),
  "workflow_run, dry folder": () => ({ workflow_ref: "image-to-image", each: "photos", dry_run: true }),
  wait_for_workflow: ({ pictureJob }) => ({ prompt_id: pictureJob }),
  async interrupt_workflow(_, call) {
    const queued = await call("workflow_run", { ...small(), server: "busy", await: false });
    return { prompt_id: /[\da-f-]{36}/.exec(queued)?.[0] };
  },
  "show_output, recent": () => ({}),
  "show_output, crop": ({ pictureJob }) => ({ prompt_id: pictureJob, crop: [900, 700, 512, 512] }),
  "show_output, grid": () => ({ path: "large.png", grid: true }),
  "show_output, search": () => ({ query: "fox lora:ink" }),
  "show_output, compare": ({ pictureJob }) => ({ prompt_id: pictureJob, compare_to: "large.png" }),
  upload_image: () => ({ file_path: "large.png" }),
  list_models: () => ({ query: "name-42" }),
  "list_models, fits": () => ({ folder: "loras", fits: "SDXL" }),
  "inspect_node, one": () => ({ node_class: "LoraLoader" }),
  "inspect_node, search": () => ({ query: "loader 7" }),
  logs: () => ({}),
  save_workflow: () => ({ ...graph, overrides: { seed: ++counter }, output_file_name: "api.json", overwrite: true }),
  edit_workflow: () => ({ ...graph, operations: [{ op: "set", node: "4", values: { seed: ++counter } }] }),
  "edit_workflow, arrange": () => edit({ op: "arrange" }),
  "edit_workflow, join": () => edit({ op: "insert", workflow_ref: "image-to-image", source: "5" }),
  "edit_workflow, pack": () => edit({ op: "pack", nodes: ["4", "5"] }, { op: "duplicate", nodes: ["10", "11"] }),
  connect_nodes: () => ({ ...copy, source: "7", target: "5" }),
  insert_node: () => ({ ...copy, node_class: "ImageInvert", source: "5" }),
  remove_node: () => ({ ...copy, node: "6" }),
  list_connections: () => graph,
  list_packs: () => ({ action: "list" }),
  "list_packs, needs": () => ({ ...graph, action: "extract_deps" }),
  "list_packs, cost": () => ({ ...graph, action: "check_runtime" }),
  apply_manifest: () => ({ ...graph, dry_run: true }),
  find_models: () => ({ query: "ink", kind: "lora" }),
  download_model: () => ({ url: `hf.co/acme/ink/resolve/main/m${++counter}.safetensors`, folder: "vae" }),
  environment: () => ({ action: "describe" }),
  "environment, audit": () => ({ action: "audit" }),
  "environment, plan": () => ({ action: "plan", id: "new-pack" }),
  env_checkpoint: () => ({ action: "create" }),
  "env_checkpoint, list": () => ({ action: "list" }),
  find_extensions: () => ({}),
  "find_extensions, search": () => ({ query: "blur" }),
  manage_extension: () => ({ action: ++counter % 2 ? "disable" : "enable", id: "pack1" }),
  process: () => ({ action: "free_memory" }),
};

export const COMMANDS = [
  ["run", "text-to-image", "--set", "steps=1", "--set", "width=64", "--set", "height=64"],
  ["convert", "graph.json"],
  ["convert", "large.png"],
  ["demo"],
  ["configure", "--max-spend", "0"],
  ["configure-clients", "--client", "cursor"],
  ["install-bridge"],
  ["uninstall-bridge"],
  ["install", "--yes", "--no-bridge"],
  ["doctor"],
];
