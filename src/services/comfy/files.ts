// The server's files: saved workflows, inputs and outputs, and the names of its models.
import { Refusal } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { HttpError, ifFound } from "../../base/net/errors.ts";
import type { Content } from "../../base/runtime/file-content.ts";
import { quote } from "../../base/text.ts";
import type { Http } from "./http.ts";
import { fileKey, type ServerFile } from "./job.ts";
import { asUser, decodingProxy, userRoute } from "./user-data.ts";

export interface UserFile {
  /** From the user's data folder, such as `workflows/a/b.json`. */
  path: string;
  size: number;
  modified: number;
}

const EARLY_LIFE_MS = 500;
const UPLOAD_TIMEOUT_MS = 600_000;

export class ServerFiles {
  private readonly early = new Map<string, { response: Promise<Response | undefined>; timer: NodeJS.Timeout }>();

  private isReadable = false;

  /** `modelsAt` reaches whichever server lists this one's models. */
  constructor(
    private readonly http: Http,
    private readonly modelsAt = () => http,
  ) {}

  async listUserFiles(dir: string): Promise<UserFile[]> {
    const query = { dir, recurse: true, full_info: true };
    const files =
      (await asUser(this.http, () => ifFound(this.http.json<UserFile[]>("/api/userdata", { query })))) ?? [];
    return files.map((file) => ({ ...file, path: `${dir}/${file.path.replaceAll("\\", "/")}` }));
  }

  readUserFile(path: string): Promise<string | undefined> {
    return asUser(this.http, () => this.readText(userRoute(path), path));
  }

  /** Refuses if saved workflows are listed but cannot be read. One that was read settles it. */
  async checkReadable(listed: UserFile[]): Promise<void> {
    const [file] = this.isReadable ? [] : listed;
    if (!file) return;
    const response = await ifFound(this.http.request(userRoute(file.path)));
    await response?.body?.cancel();
    this.isReadable = Boolean(response);
    const isListed = async (): Promise<boolean> =>
      (await this.listUserFiles("workflows")).some(({ path }) => path === file.path);
    if (!response && (await isListed()))
      throw decodingProxy(`The server lists ${quote(file.path)} but will not send it.`);
  }

  /** Why the user's saved workflows cannot be used, if they cannot. */
  async savedWorkflowsFault(): Promise<Refusal | undefined> {
    try {
      return void (await this.checkReadable(await this.listUserFiles("workflows")));
    } catch (error) {
      if (error instanceof Refusal) return error;
      throw error;
    }
  }

  /** Without `overwrite`, a name that is taken gives an HttpError with status 409. */
  async writeUserFile(path: string, text: string, { overwrite }: { overwrite: boolean }): Promise<void> {
    const options = { body: text, headers: { "content-type": "application/octet-stream" }, query: { overwrite } };
    const taken = await asUser(this.http, () => ifFound(this.http.request(userRoute(path), options)));
    if (!taken) throw decodingProxy(`The server will not take ${quote(path)}.`);
    await taken.body?.cancel();
  }

  /** A workflow or a guide at any route; undefined if there is none. */
  readText(route: string, what: string): Promise<string | undefined> {
    return ifFound(this.http.text(route, LIMITS.workflowBytes, what));
  }

  /** The bytes of an input or output, as a stream; undefined if it has been deleted. */
  view(file: ServerFile, signal?: AbortSignal): Promise<Response | undefined> {
    return this.takeEarly(file) ?? this.fetchFile(file, signal);
  }

  async has(file: ServerFile, signal?: AbortSignal): Promise<boolean> {
    try {
      const response = await this.view(file, signal);
      await response?.body?.cancel();
      return response !== undefined;
    } catch (error) {
      // The server's answers to a name that leads out of its folder.
      if (error instanceof HttpError && [400, 403].includes(error.status)) return false;
      throw error;
    }
  }

  /** Says where it was stored. The server never overwrites: it renames a file that differs. Too large gives a 413. */
  async upload(content: Content, name: string, type: string, signal?: AbortSignal): Promise<ServerFile> {
    if (this.http.server.dialect === "v2")
      return (await import("./v2/files.ts")).upload(this.http, content, name, { signal, timeoutMs: UPLOAD_TIMEOUT_MS });
    const body = new FormData();
    body.set("image", new Blob(), name);
    body.set("type", type);
    const options = { body, file: content, signal, timeoutMs: UPLOAD_TIMEOUT_MS };
    const stored = await this.http.json<{ name: string; subfolder?: string }>("/api/upload/image", options);
    return { filename: stored.name, subfolder: stored.subfolder ?? "", type };
  }

  /** Asks now for a file that `view` is about to be called for. */
  prefetch(file: ServerFile): void {
    if (this.early.has(fileKey(file))) return;
    const response = this.fetchFile(file);
    response.catch(() => {});
    const discard = (): unknown =>
      this.takeEarly(file)
        ?.then((unused) => unused?.body?.cancel())
        .catch(() => {});
    this.early.set(fileKey(file), { response, timer: setTimeout(discard, EARLY_LIFE_MS).unref() });
  }

  private takeEarly(file: ServerFile): Promise<Response | undefined> | undefined {
    const early = this.early.get(fileKey(file));
    this.early.delete(fileKey(file));
    clearTimeout(early?.timer);
    return early?.response;
  }

  private async fetchFile(
    { filename, subfolder, type }: ServerFile,
    signal?: AbortSignal,
  ): Promise<Response | undefined> {
    // The route drops a folder that is part of the file name.
    const parts = [subfolder, ...filename.split(/[\\/]/)].filter(Boolean);
    const query = { filename: parts.pop() ?? "", subfolder: parts.join("/"), type };
    if (this.http.server.dialect === "v2") return (await import("./v2/files.ts")).download(this.http, query, signal);
    return ifFound(this.http.request("/api/view", { query, signal }));
  }

  async modelFolders(): Promise<string[]> {
    const folders =
      this.modelsAt().server.dialect === "cloud"
        ? (await this.modelsAt().json<{ name: string }[]>("/api/experiment/models")).map(({ name }) => name)
        : await this.modelsAt().json<string[]>("/api/models");
    return folders.filter((name) => name !== "custom_nodes" && name !== "configs");
  }

  /** Names as the server spells them; undefined for a folder that it does not have. */
  async models(folder: string): Promise<string[] | undefined> {
    if (this.modelsAt().server.dialect === "cloud")
      return (await this.modelsWithSizes(folder))?.map(({ name }) => name);
    return ifFound(this.modelsAt().json<string[]>(`/api/models/${encodeURIComponent(folder)}`));
  }

  /** Undefined also on a server too old for this route. */
  modelsWithSizes(folder: string): Promise<{ name: string; size?: number; modified?: number }[] | undefined> {
    return ifFound(this.modelsAt().json(`/api/experiment/models/${encodeURIComponent(folder)}`));
  }

  /** The `__metadata__` of a safetensors file. Undefined if it has none, or a header of more than 1 MiB. */
  modelMetadata(folder: string, filename: string): Promise<unknown> {
    return ifFound(this.modelsAt().json(`/api/view_metadata/${encodeURIComponent(folder)}`, { query: { filename } }));
  }

  /** The paths, on the server's machine, that it reads as this model folder. */
  async modelPaths(folder: string): Promise<string[]> {
    const all = await ifFound(this.http.json<{ name: string; folders: string[] }[]>("/api/experiment/models"));
    return all?.find(({ name }) => name === folder)?.folders ?? [];
  }
}
