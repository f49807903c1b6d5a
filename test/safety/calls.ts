// Calls of every tool, for the tests that hold all tools to one rule. A new tool needs a row; so does a new way to
// print, store or send something. Each tool's calls run in order, in a world of its own (world.ts).
import { HF } from "../provision/hub.ts";
import { TYPED } from "./world.ts";

const KEYED = { workflow_ref: "keyed.json" };
/** The same in the editor's format, saved on the server. */
const KEYED_UI = { workflow_ref: "server:keyed" };
const NEEDY = { workflow_ref: "needy.json" };
const LINK = `${HF}/m.safetensors?token=${TYPED.inAddress}`;
const REKEY = { op: "set", node: "1", values: { openrouter_key: TYPED.inCall } };

/** Each gives a list of arguments. `runId` is a finished run of `keyed.json`. */
export const CALLS = {
  status: () => [{}],
  discover_workflows: () => [{}, { query: "keyed" }, { query: "needy" }],
  get_workflow: ({ runId }) => [
    ...[KEYED, KEYED_UI, NEEDY, { workflow_ref: `run:${runId}` }, { workflow_ref: "pack:sdxl" }].flatMap((ref) => [
      ref,
      { ...ref, verbose: true, include_prompt: true },
    ]),
    { ...KEYED, compare_to: "server:text-to-image" },
    { ...KEYED, compare_to: "unkeyed.json" },
  ],
  workflow_run: () => [
    { ...KEYED, dry_run: true },
    { ...KEYED_UI, dry_run: true, set: [`1.openrouter_key=${TYPED.inCall}`] },
    { ...KEYED_UI, overrides: { "1.openrouter_key": TYPED.inCall } },
    { ...KEYED, sweep: { "1.openrouter_key": [TYPED.inCall, TYPED.named] } },
    { ...KEYED, rows: [{ name: "a" }], overrides: { "1.openrouter_key": TYPED.inCall }, output_dir: "batch" },
    { ...KEYED, rows: [{ name: "a" }], overrides: { "1.openrouter_key": TYPED.inCall }, dry_run: true },
    { ...KEYED, rows: [{ "1.openrouter_key": TYPED.inCall }] },
    { workflow_ref: "failing.json" },
    { workflow_ref: "template:default/api_dall_e_3" },
    NEEDY,
  ],
  wait_for_workflow: ({ runId }) => [{ prompt_id: runId }],
  interrupt_workflow: ({ runId }) => [{}, { prompt_id: runId }],
  show_output: ({ runId }) => [
    {},
    { prompt_id: runId },
    { query: "all" },
    { query: "fox" },
    { prompt_id: runId, compare_to: runId },
  ],
  upload_image: () => [{ file_path: "picture.png" }],
  list_models: () => [{}, { folder: "checkpoints" }],
  inspect_node: () => [{ node_class: "Hosted" }, { node_class: "PrivateNode" }],
  logs: () => [{}],
  save_workflow: () => [
    { ...KEYED_UI, output_file_name: "own/copy.json" },
    { graph: { 1: { class_type: "Hosted", inputs: REKEY.values } }, output_file_name: "own/pasted.json" },
  ],
  edit_workflow: () => [
    { ...KEYED, operations: [REKEY] },
    { ...KEYED_UI, operations: [{ op: "set", node: "2", values: { value: TYPED.fedInCall } }], overwrite: true },
    { ...KEYED, operations: [{ op: "undo" }] },
    { workflow_ref: "blank:", operations: [{ op: "add", ...KEYED_UI }], save_as: "own/joined.json" },
  ],
  connect_nodes: () => [{ ...KEYED, source: "2", target: "1.openrouter_key" }],
  insert_node: () => [{ ...KEYED, node_class: "ImageInvert", source: "1" }],
  remove_node: () => [{ ...KEYED, node: "2" }],
  list_connections: () => [KEYED, KEYED_UI, { ...KEYED, node: "1" }, { ...KEYED_UI, node: "2" }],
  canvas: () => [{ action: "tabs" }, { action: "load", ...KEYED }],
  ask_user: () => [{ question: "Which?", choices: ["a", "b"] }],
  list_packs: () => [
    { action: "list" },
    { action: "check_runtime", ...KEYED },
    { action: "extract_deps", ...NEEDY },
    { action: "generate_skill", source: "kit" },
  ],
  apply_manifest: () => [{ ...NEEDY, dry_run: true }, { manifest: `models:\n  - url: ${LINK}\n    folder: loras\n` }],
  find_models: () => [{ query: "ink", family: "SDXL", kind: "lora" }],
  download_model: () => [
    { url: LINK, folder: "loras", dry_run: true },
    { url: LINK, folder: "loras" },
    { url: `https://ann:${TYPED.inLogin}@huggingface.co/acme/demo/resolve/main/absent.safetensors`, folder: "loras" },
  ],
  environment: () => [{}, { action: "audit" }, { action: "plan", packages: ["tint"] }],
  env_checkpoint: () => [{ action: "create", label: "a" }, { action: "list" }, { action: "restore", id: "a" }],
  find_extensions: () => [{}, { query: "kit" }],
  manage_extension: () => [{ action: "install", id: "kit" }],
  process: () => [{ action: "free_memory" }, { action: "start" }],
};

/** Makes a tool's calls. Arguments that the tool does not take would prove nothing, so they fail the test. */
export async function callAll(tool, world) {
  if (!CALLS[tool]) throw new Error(`The tool ${tool} has no calls. Add a row to CALLS in test/safety/calls.ts.`);
  const replies = [];
  for (const args of CALLS[tool](world)) {
    const reply = await world.call(tool, args);
    if (reply.data?.code === "bug" || (reply.data?.code === "invalid_argument" && /^Nothing was done/.test(reply.text)))
      throw new Error(`${tool} ${JSON.stringify(args)} in test/safety/calls.ts: ${reply.text}`);
    replies.push(reply);
  }
  return replies;
}
