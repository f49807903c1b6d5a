// API v2 has no folders: an upload is an asset with an id, and an output belongs to its job. A file's `subfolder`
// holds that id, so that its name still leads to it in another process or on another day.
import type { Output } from "@comfyorg/sdk/low";
import { ifFound } from "../../../base/net/errors.ts";
import type { Content } from "../../../base/runtime/file-content.ts";
import type { Http } from "../http.ts";
import { fileKey, type Job, type ServerFile } from "../job.ts";
import { apiOf } from "./api.ts";

const UPLOADED = /^asset-([\w.=-]+)\/[^/\n]+$/;
const MADE_BY = /^job-([\w-]+)/;
/** The API does not say which outputs are previews. ComfyUI's own have this in their names. */
const PREVIEW = /_temp_[a-z]{5}_\d+/;

/** In the order of `outputs`. Two can have one name, so the later ones get a folder each. */
export function filesOf(jobId: string, outputs: Output[]): Job["files"] {
  const counts = new Map<string, number>();
  return outputs.map(({ node_id, name }) => {
    const filename = name.split(/[\\/]/).at(-1) as string;
    const count = (counts.get(filename) ?? 0) + 1;
    counts.set(filename, count);
    const subfolder = `job-${jobId}${count > 1 ? `/${count}` : ""}`;
    return { node: node_id, filename, subfolder, type: PREVIEW.test(filename) ? "temp" : "output" };
  });
}

/** What stands in a prompt for an upload. Undefined for any other value. */
export function referenceTo(value: unknown): object | undefined {
  const id = typeof value === "string" && UPLOADED.exec(value)?.[1];
  return id ? { __type: "core/ASSET", info: { id } } : undefined;
}

export async function upload(
  http: Http,
  content: Content,
  name: string,
  limits: Parameters<typeof apiOf>[1],
): Promise<ServerFile> {
  const { SNIFF_BYTES, sniffMedia } = await import("../../../media/kind.ts");
  const type = (await sniffMedia(await content.slice(0, SNIFF_BYTES).bytes()))?.mimeType ?? "application/octet-stream";
  const { id } = await (await apiOf(http, { ...limits, file: content })).postAssets(new Blob(), type, name);
  return { filename: name, subfolder: `asset-${id}`, type: "input" };
}

export async function download(http: Http, file: ServerFile, signal?: AbortSignal): Promise<Response | undefined> {
  const api = await apiOf(http, { signal });
  const jobId = MADE_BY.exec(file.subfolder)?.[1];
  const outputs = (jobId && (await ifFound(api.getJob(jobId)))?.outputs) || [];
  const made = outputs[filesOf(jobId ?? "", outputs).findIndex((each) => fileKey(each) === fileKey(file))];
  const id = made?.id ?? UPLOADED.exec(`${file.subfolder}/${file.filename}`)?.[1];
  return id ? ifFound(api.getAssetContent(id)) : undefined;
}
