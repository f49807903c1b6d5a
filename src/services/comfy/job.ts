// One shape for a job, whichever route described it.
import { isObject, type JsonObject } from "../../base/json.ts";
import type { Prompt } from "../../workflow/prompt.ts";

export type JobState = "pending" | "running" | "succeeded" | "failed" | "cancelled";

export interface ServerFile {
  filename: string;
  subfolder: string;
  type: string;
}

export function fileKey({ type, subfolder, filename }: ServerFile): string {
  return `${type}/${subfolder}/${filename}`;
}

/** Only these fields of a failure are kept: its `current_inputs` can hold credentials. */
export interface JobError {
  node?: string;
  nodeType?: string;
  type?: string;
  message: string;
}

export interface Job {
  id: string;
  state: JobState;
  /** How many jobs will run before a pending one. */
  ahead?: number;
  clientId?: string;
  /** As the server holds it: after validation, list values have lost their `__value__` wrappers. */
  prompt?: Prompt;
  /** The editor workflow, if the submitter sent one. */
  workflow?: unknown;
  files: (ServerFile & { node: string })[];
  texts: { node: string; text: string }[];
  /** Nodes that were not run again. An output among them reports an earlier job's files. */
  cachedNodes: string[];
  error?: JobError;
  createdAt?: number;
  /** By the server's clock. */
  endedAt?: number;
  seconds?: number;
  /** The same for a job and for those that a node pack queues again from it, since they copy its extra data. */
  origin?: string;
  /** A node said that its work goes on in another job. */
  goesOn?: boolean;
}

interface ExtraData {
  client_id?: string;
  create_time?: number;
  comfy_easel_run?: string;
  extra_pnginfo?: { workflow?: unknown };
}

export type QueueItem = [number: number, id: string, prompt?: Prompt, extra?: ExtraData];
type Outputs = Record<string, JsonObject | null>;

interface ExecutionStatus {
  status_str?: string;
  messages?: [event: string, data: JsonObject][];
}

export interface HistoryEntry {
  prompt: QueueItem;
  outputs?: Outputs;
  status?: ExecutionStatus | null;
}

export interface CloudJob {
  id: string;
  status: string;
  create_time?: number;
  outputs?: Outputs;
  execution_error?: JsonObject;
  execution_status?: ExecutionStatus;
  workflow?: { prompt?: Prompt; extra_data?: ExtraData };
}

const CLOUD_STATES: Record<string, JobState> = {
  in_progress: "running",
  completed: "succeeded",
  failed: "failed",
  non_retryable_error: "failed",
  lost: "failed",
  cancelled: "cancelled",
  canceled: "cancelled",
};

const MESH_FILE = /^([^\n]+\.(?:glb|gltf|obj|fbx|stl|usdz|ply|splat|spz|ksplat))(?: \[(input|output|temp)\])?$/i;

export function isFinished(job: Job): boolean {
  return job.state !== "pending" && job.state !== "running";
}

export function queuedJob([, id, prompt, extra]: QueueItem, state: JobState): Job {
  return {
    id,
    state,
    prompt,
    clientId: extra?.client_id,
    createdAt: extra?.create_time,
    origin: extra?.comfy_easel_run ?? (extra?.create_time ? `${extra.client_id} ${extra.create_time}` : undefined),
    workflow: extra?.extra_pnginfo?.workflow,
    files: [],
    texts: [],
    cachedNodes: [],
  };
}

export function historyJob({ prompt, outputs = {}, status }: HistoryEntry): Job {
  const events = new Map(status?.messages);
  // An interrupted job is filed as an error too; only its last message tells the two apart.
  const state = events.has("execution_interrupted")
    ? "cancelled"
    : status?.status_str === "error"
      ? "failed"
      : "succeeded";
  const [start, end] = [status?.messages?.at(0), status?.messages?.at(-1)].map((event) => Number(event?.[1].timestamp));
  return {
    ...queuedJob(prompt, state),
    ...resultsOf(outputs),
    cachedNodes: (events.get("execution_cached")?.nodes as string[] | undefined) ?? [],
    error: errorOf(events.get("execution_error")),
    endedAt: end || undefined,
    goesOn: Object.values(outputs).some((output) =>
      Object.keys(output ?? {}).some((key) => key.startsWith("unfinished")),
    ),
    seconds: start && end ? (end - start) / 1000 : undefined,
  };
}

export function cloudJob(job: CloudJob): Job {
  const prompt: QueueItem = [0, job.id, job.workflow?.prompt, job.workflow?.extra_data];
  const described = historyJob({ prompt, outputs: job.outputs ?? {}, status: job.execution_status });
  return {
    ...described,
    state: CLOUD_STATES[job.status] ?? "pending",
    createdAt: job.create_time,
    error: errorOf(job.execution_error) ?? described.error,
  };
}

function errorOf(data: JsonObject | undefined): JobError | undefined {
  if (!data) return undefined;
  const { node_id, node_type, exception_type, exception_message } = data as Record<string, string | undefined>;
  return { node: node_id, nodeType: node_type, type: exception_type, message: String(exception_message ?? "").trim() };
}

/** 3D nodes give a bare path. Those that only preview do not say that theirs is in the temp folder. */
function meshFileOf(result: unknown): ServerFile | undefined {
  const [, path, type] = MESH_FILE.exec(Array.isArray(result) ? String(result[0]) : "") ?? [];
  const folders = path?.split(/[\\/]/) ?? [];
  const filename = folders.pop();
  if (!filename) return undefined;
  const usual = /^preview(3d_advanced|_splat|_pointcloud)_/.test(path ?? "") ? "temp" : "output";
  return { filename, subfolder: folders.join("/"), type: type ?? usual };
}

/** Each node chooses its own keys (`images`, `gifs`, `audio`, …), so files are known by their shape. */
export function resultsOf(outputs: Outputs): Pick<Job, "files" | "texts"> {
  const results: Pick<Job, "files" | "texts"> = { files: [], texts: [] };
  for (const [node, output] of Object.entries(outputs)) {
    const mesh = meshFileOf(output?.result);
    if (mesh) results.files.push({ node, ...mesh });
    for (const [key, items] of Object.entries(output ?? {})) {
      if (mesh && key === "result") continue;
      for (const item of [items].flat(2)) {
        if (isObject(item) && typeof item.filename === "string") {
          const [subfolder, type] = [String(item.subfolder ?? ""), String(item.type ?? "output")];
          results.files.push({ node, filename: item.filename, subfolder, type });
        } else if ((typeof item === "string" && item) || (typeof item === "number" && key === "text")) {
          results.texts.push({ node, text: String(item) });
        }
      }
    }
  }
  return results;
}

/** A bare name is in `folder`. ComfyUI's own `a.png [input]` names another. */
export function fileOnServer(name: string, folder: string): ServerFile & { node: string } {
  const [, filename = name, type = folder] = /^(.+) \[(input|output|temp)\]$/.exec(name) ?? [];
  return { filename, subfolder: "", type, node: "" };
}
