// What the reference says of arguments that `tools/list` leaves undescribed to stay small. A tool's note also
// replaces a description that is too terse for a reader.

type Notes = Record<string, string>;

/** For arguments that mean the same in several tools, where the tool has neither a note nor a description. */
export const COMMON_NOTES: Notes = {
  workflow_ref: "The workflow, as a [reference](workflows.md)",
  limit: "The most entries to list",
  offset: "How many entries to skip, to get the next page",
  overwrite: "Allow replacing a workflow on the server, or a file that `save_as` names",
  dry_run: "Show the plan, and change nothing",
  tab: "Which browser tab. Default: the one focused last",
  task: "The id from an earlier reply, to go on waiting for that work",
};

export const TOOL_NOTES: Record<string, Notes> = {
  discover_workflows: { source: "Search only this kind of workflow" },
  get_workflow: { offset: "How many inputs to skip, to get the next page" },
  workflow_run: {
    output_dir: "The [folder](batches.md#folders-and-names) for the results. Default: `comfyui/<id>`",
    trust_packs:
      "`true` offers to [stop asking](security.md#what-counts-as-possibly-paid) about this workflow's node packs; `false` takes that back",
    await: "`false` returns the id at once, without waiting. Default: `true`",
  },
  wait_for_workflow: { prompt_id: "The id of a run, sweep, batch, task or question, or its first 8 characters" },
  interrupt_workflow: { prompt_id: "The id of the run, sweep, batch, task or question to stop" },
  show_output: {
    prompt_id: "The id of a run, sweep or batch, or `last`",
    frames: "How many frames of a video to show. Default: 6",
  },
  upload_image: {
    file_path: "A file on this machine",
    prompt_id: "The run whose output is to be uploaded",
    subfolder: "With `prompt_id`, the subfolder that the output is in",
    source_type: "With `prompt_id`, which of ComfyUI's folders the file is in",
  },
  inspect_node: {
    node_class: "The node type to describe, such as `KSampler`",
    query: "Words to search node types for. With `node_class`, words that filter its choices",
    input_type: "Only nodes that take this type, such as `IMAGE`",
    output_type: "Only nodes that give this type",
    category: "Only nodes in this category of the editor's menu",
    pack: "Only nodes from this node pack",
  },
  logs: {
    source: "ComfyUI's console (the default), or the browser's, which needs the [bridge](canvas.md)",
    level: "Only lines that are at least this serious",
  },
  save_workflow: {
    graph: "The workflow's JSON itself, in place of `workflow_ref`",
    overwrite: "Allow replacing a workflow of that name",
    verbose: "List every input of the saved copy",
  },
  edit_workflow: {
    operations: "The [edits](editing.md#operations), applied in order",
    "operations[].op": "What to do",
    "operations[].node": "One node, by id, title, class or role",
    "operations[].nodes": "Several nodes",
    "operations[].group": "A group, by its title",
    "operations[].node_class": "The type of the new node",
    "operations[].workflow_ref": "A workflow to [bring in as a subgraph](editing.md#joining-workflows)",
    "operations[].inputs": "For each input of the new node, the node or port that feeds it",
    "operations[].source": "The node or `node.port` that a link comes from",
    "operations[].target": "The node or `node.port` that a link goes to",
    "operations[].values": "Widget values, by name",
    "operations[].properties": "Values of the node's Properties panel, by name",
    "operations[].title": "The title to give",
    "operations[].mode": "A muted node does not run. A bypassed one passes its inputs on",
    "operations[].color": "One of the editor's colour names, such as `red`; or `#rrggbb`; or `none`",
    "operations[].collapsed": "Fold the node to its title bar",
    "operations[].pos": "Where to put it, as `[x, y]`",
    "operations[].by": "How far to move it, as `[x, y]`",
    "operations[].size": "`[width, height]`",
    "operations[].edge": "The edge to line the nodes up on, or a row or column to put them in",
    "operations[].reconnect": "`false` leaves the gap open where a node is removed",
  },
  connect_nodes: {
    source: "The node or `node.port` that the link comes from",
    target: "The node or `node.port` that the link goes to",
  },
  insert_node: {
    node_class: "The type of the new node, such as `LoraLoader`",
    source: "The node or `node.port` to put it after",
    target: "The node or `node.port` to put it before",
    title: "The new node's title",
  },
  remove_node: { node: "The node, by id, title, class or role", reconnect: "`false` leaves the gap open" },
  canvas: {
    action: "[What to do](canvas.md#what-it-does)",
    overwrite: "Allow `save` to replace a workflow of that name",
  },
  ask_user: {
    question: "The question, as plain text",
    choices: "Answers to offer as buttons",
    yes_no: "Offer Yes and No",
  },
  list_packs: {
    action: "[What to do](provisioning.md#comfyui_list_packs)",
    pack: "A [bundled pack](packs.md), in place of `workflow_ref`",
    refresh: "Generate the skill anew, even if one is cached",
  },
  apply_manifest: { pack: "A [bundled pack](packs.md), in place of `workflow_ref`" },
  find_models: { query: "Words to search for, or a file's name" },
  download_model: {
    url: "A link to the file, or to its page",
    filename: "The name to save it under. Default: its own",
    sha256: "The hash that the file must have",
  },
  environment: {
    action: "Default: `plan` with `packages` or `id`, otherwise `describe`",
    packages: "For `plan`, Python requirements such as `numpy<2`",
    id: "For `plan`, a node pack's Registry id",
    version: "That node pack's version. Default: the latest",
  },
  env_checkpoint: {
    action: "Default: `list`",
    id: "The [checkpoint](local-install.md#checkpoints) to restore or delete",
    label: "A name for a new checkpoint, which then works in place of its id",
  },
  find_extensions: {
    query: "Words to search the Comfy Registry for",
    id: "The node pack to describe: a Registry id, or an installed folder's name",
  },
  manage_extension: { action: "[What to do](local-install.md) with the node pack" },
  process: { action: "[What to do](local-install.md#the-process) with ComfyUI" },
};
