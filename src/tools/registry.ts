// Everything that plugs in, in one place. Each entry loads on first use, so that start-up pays for none of them.
import { lazily } from "../base/async.ts";
import type { ConsentChannel } from "../services/consent/decide.ts";
import type { ReferenceKinds } from "../services/context.ts";
import type { IdKind, WorkKinds } from "../services/work/kind.ts";
import type { ResourceKind } from "./resources/resource.ts";
import type { Tool } from "./tool.ts";

type Loader<T> = () => Promise<{ default: T }>;

/** By group, in the order that clients list them. */
const TOOLS_BY_GROUP = {
  core: {
    status: () => import("./core/status.ts"),
    discover_workflows: () => import("./core/discover-workflows.ts"),
    get_workflow: () => import("./core/get-workflow.ts"),
    workflow_run: () => import("./core/workflow-run.ts"),
    wait_for_workflow: () => import("./core/wait-for-workflow.ts"),
    interrupt_workflow: () => import("./core/interrupt-workflow.ts"),
    show_output: () => import("./core/show-output.ts"),
    upload_image: () => import("./core/upload-image.ts"),
    list_models: () => import("./core/list-models.ts"),
    inspect_node: () => import("./core/inspect-node.ts"),
    logs: () => import("./core/logs.ts"),
  },
  edit: {
    save_workflow: () => import("./edit/save-workflow.ts"),
    edit_workflow: () => import("./edit/edit-workflow.ts"),
    connect_nodes: () => import("./edit/connect-nodes.ts"),
    insert_node: () => import("./edit/insert-node.ts"),
    remove_node: () => import("./edit/remove-node.ts"),
    list_connections: () => import("./edit/list-connections.ts"),
  },
  canvas: {
    canvas: () => import("./canvas/canvas.ts"),
    ask_user: () => import("./canvas/ask-user.ts"),
  },
  provision: {
    list_packs: () => import("./provision/list-packs.ts"),
    apply_manifest: () => import("./provision/apply-manifest.ts"),
    find_models: () => import("./provision/find-models.ts"),
    download_model: () => import("./provision/download-model.ts"),
  },
  install: {
    environment: () => import("./install/environment.ts"),
    env_checkpoint: () => import("./install/env-checkpoint.ts"),
    find_extensions: () => import("./install/find-extensions.ts"),
    manage_extension: () => import("./install/manage-extension.ts"),
    process: () => import("./install/process.ts"),
  },
} satisfies Record<string, Record<string, Loader<Tool>>>;

export type Group = keyof typeof TOOLS_BY_GROUP;
export const GROUPS = Object.keys(TOOLS_BY_GROUP) as Group[];

export interface ToolEntry {
  /** Without the prefix. */
  name: string;
  group: Group;
  load(): Promise<Tool>;
}

export const TOOLS: readonly ToolEntry[] = GROUPS.flatMap((group) =>
  Object.entries<Loader<Tool>>(TOOLS_BY_GROUP[group]).map(([name, loader]) => ({
    name,
    group,
    load: lazily(async () => (await loader()).default),
  })),
);

export function loadTools(): Promise<(Tool & ToolEntry)[]> {
  return Promise.all(TOOLS.map(async (entry) => ({ ...entry, ...(await entry.load()) })));
}

/** What comes before the colon in a `workflow_ref`. */
export const REFERENCE_KINDS: ReferenceKinds = {
  server: () => import("../features/library/sources/server.ts"),
  template: () => import("../features/library/sources/template.ts"),
  pack: () => import("../features/library/sources/pack.ts"),
  blueprint: () => import("../features/library/sources/blueprint.ts"),
  blank: () => import("../features/library/sources/blank.ts"),
  auto: () => import("../features/library/sources/auto.ts"),
  run: () => import("../features/runs/source.ts"),
  canvas: () => import("../features/canvas/source.ts"),
};

/** What a worker can be told to do. Each key is its kind's `name`. */
export const WORK_KINDS: WorkKinds = {
  collect: () => import("../features/runs/collector.ts"),
  batch: () => import("./work/batch.ts"),
  download: () => import("./work/download.ts"),
  plan_packages: () => import("./work/plan-packages.ts"),
  plan_install: async () => ({ default: (await import("./work/install.ts")).planningInstall }),
  install: async () => ({ default: (await import("./work/install.ts")).installing }),
  start: () => import("./work/start.ts"),
  restore: () => import("./work/restore.ts"),
  plan_provision: async () => ({ default: (await import("./work/provision.ts")).planningProvision }),
  provision: async () => ({ default: (await import("./work/provision.ts")).provisioning }),
};

/** What has an id that can be waited for and cancelled. */
export const ID_KINDS = {
  run: async () => (await import("./ids/runs.ts")).runs,
  batch: async () => (await import("./ids/batches.ts")).batches,
  task: async () => (await import("./work/tasks.ts")).tasks,
  question: async () => (await import("./ids/questions.ts")).questions,
} satisfies Record<string, () => Promise<IdKind>>;

/** Where the person is asked for consent, in the order tried. */
export const CONSENT_CHANNELS: (() => Promise<{ channel: ConsentChannel }>)[] = [
  () => import("../services/consent/client.ts"),
  () => import("../features/canvas/consent.ts"),
];

/** What MCP clients can list and read besides the tools. */
export const RESOURCE_KINDS: Loader<ResourceKind>[] = [
  () => import("./resources/skills.ts"),
  () => import("./resources/gallery.ts"),
];

/** Only the gallery's page calls it, so it is listed, and found, only where that is shown. */
export const PAGE_ENTRY: ToolEntry = {
  name: "gallery",
  group: "core",
  load: async () => (await import("./page/gallery.ts")).default,
};

/** The requests that clients offer ready-made. */
export const loadPrompts = (): Promise<typeof import("./prompts.ts")> => import("./prompts.ts");
