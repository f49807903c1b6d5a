// ComfyUI-Manager as a plug-in of the mock, in each of its dialects. Like the real one, it answers 200 to doomed work.
import { posix } from "node:path";
import { Hono } from "hono";
import type { ManagedModel, ManagedPack } from "../services/comfy/manager.ts";
import type { Definition } from "./nodes/definition.ts";
import type { HttpFault, Plugin } from "./options.ts";
import type { Server } from "./server.ts";

export interface MockPack {
  /** Unset for a pack that Manager knows by its address alone. */
  id?: string;
  /** `owner/repo`. */
  repository: string;
  version?: string;
  /** They appear at the next restart. */
  classes: Record<string, Partial<Definition>>;
  /** `vanishes` ends its task well with nothing installed; `broken` installs and then fails to import; `requirements` is left on disk by a task that fails. */
  fault?: "vanishes" | "broken" | "requirements";
}

export interface ManagerOptions {
  dialect: "v3" | "v4" | "batch";
  packs?: MockPack[];
  /** Of version 4. Default 4.2.2. */
  version?: "4.1" | "4.2.2" | "4.6";
  /** The models that it will fetch. Unset on version 4: any, as before 4.6. */
  models?: ManagedModel[];
  /** As with `security_level = strong`. */
  strong?: boolean;
  /** As before April 2026, when start and reboot were GET routes. */
  oldRoutes?: boolean;
  /** How long a reboot keeps the server away. Default 100; `Infinity` for good. */
  downMs?: number;
}

export interface MockManager {
  plugin: Plugin;
  /** By folder. */
  installed: Record<string, Omit<ManagedPack, "folder">>;
  /** What it has downloaded, by `folder/name`. */
  files: Map<string, Uint8Array>;
  reboots: number;
}

type Job = ManagedModel & { ui_id: string; client_id?: string; id: string; selected_version: string };

const folderOf = ({ id, repository }: MockPack): string => id ?? posix.basename(repository);

export function mockManager(options: ManagerOptions): MockManager {
  const { dialect, packs = [], models = dialect === "v4" ? undefined : [], strong, downMs = 100 } = options;
  const version = dialect === "v3" ? "3.41" : (options.version ?? "4.2.2");
  const manager: MockManager = { plugin, installed: {}, files: new Map(), reboots: 0 };
  const pending: [job: Job, work: () => Promise<string> | string][] = [];
  const results = new Map<string, string>();
  /** Changes of version, which wait for the next start. */
  const booked: MockManager["installed"] = {};
  let isWorking = false;

  const listedKeys = ["save_path", "base", "filename", ...(version === "4.6" ? (["url"] as const) : [])] as const;
  const isListed = (job: Job): boolean =>
    models?.some((model) => listedKeys.every((key) => model[key] === job[key])) ?? true;

  function installPack({ id, selected_version: wanted }: Job): string {
    const pack = packs.find((each) => folderOf(each) === id && (wanted === "unknown") === !each.id);
    if (!pack) return `Cannot resolve install target: '${id}@${wanted}'`;
    const ver = /^\d/.test(wanted) ? wanted : (pack.version ?? "1.0.0");
    const record = { ver, cnr_id: pack.id?.toLowerCase() ?? "", aux_id: pack.repository, enabled: true };
    if (pack.fault !== "vanishes") (manager.installed[id] ? booked : manager.installed)[id] = record;
    return pack.fault === "requirements" ? `Failed to execute install script: ${id}@${ver}` : "success";
  }

  /** It saves whatever the address answers. */
  async function installModel(server: Server, job: Job): Promise<string> {
    if (!isListed(job)) return "Invalid model install request is detected";
    const [folder = "", ...rest] = posix.join(job.save_path, job.filename).split("/");
    manager.files.set([folder, ...rest].join("/"), await (await fetch(job.url)).bytes());
    server.models[folder]?.push(rest.join("/"));
    return "success";
  }

  async function work({ sockets }: Server): Promise<void> {
    isWorking = true;
    for (let next = pending.shift(); next; next = pending.shift()) {
      const [{ ui_id, client_id }, run] = next;
      const result = strong ? "failed" : await Promise.try(run).catch(() => "Installation failed");
      results.set(ui_id, result);
      if (dialect === "v4") sockets.send("cm-task-completed", { ui_id, result }, client_id);
    }
    const status = dialect === "v3" ? "done" : "batch-done";
    if (dialect !== "v4") sockets.send("cm-queue-status", { status, nodepack_result: Object.fromEntries(results) });
    isWorking = false;
  }

  function reboot(server: Server): void {
    const away: HttpFault = { reply: "drop" };
    manager.reboots++;
    server.faults.http.push(away);
    server.restart();
    Object.assign(manager.installed, booked);
    for (const pack of packs.filter((each) => manager.installed[folderOf(each)]?.enabled && !each.fault)) {
      for (const [name, definition] of Object.entries(pack.classes))
        server.nodes.add(name, { python_module: `custom_nodes.${folderOf(pack)}`, ...definition });
    }
    if (Number.isFinite(downMs)) setTimeout(() => Object.assign(away, { times: 0 }), downMs);
  }

  function plugin(server: Server): Hono {
    const app = new Hono();
    const trigger = options.oldRoutes ? "GET" : "POST";
    const enqueue = (kind: string, job: Job): Response => {
      pending.push([job, () => (kind === "install" ? installPack(job) : installModel(server, job))]);
      return new Response();
    };
    const mappings = () =>
      packs.map(({ id, repository, classes }) => [
        id ?? `https://github.com/${repository}`,
        [Object.keys(classes), {}],
      ]);
    if (!strong)
      server.faults.http.push({ path: /\/manager\/reboot$/, method: trigger, processed: true, reply: "drop" });
    app
      .get("/manager/version", (c) => c.text(`V${version}`))
      .get("/customnode/installed", (c) => c.json(manager.installed))
      .get("/customnode/getmappings", (c) => c.json(Object.fromEntries(mappings())))
      .get("/manager/queue/status", (c) =>
        c.json({
          is_processing: isWorking,
          total_count: pending.length,
          done_count: 0,
          ...(dialect === "v4" && { pending_count: pending.length }),
        }),
      )
      .on(trigger, "/manager/queue/start", (c) => {
        if (isWorking) return c.body(null, 201);
        void work(server);
        return c.body(null);
      })
      .on(trigger, "/manager/reboot", (c) => {
        if (!strong) reboot(server);
        return c.body(null, strong ? 403 : 200);
      });
    if (dialect !== "v3")
      app.get("/manager/is_legacy_manager_ui", (c) => c.json({ is_legacy_manager_ui: dialect === "batch" }));
    if (dialect !== "v4") app.get("/externalmodel/getlist", (c) => c.json({ models }));

    if (dialect === "v3") {
      app.post("/manager/queue/:kind{install|install_model}", async (c) => {
        const [kind, job] = [c.req.param("kind"), await c.req.json<Job>()];
        if (strong) return c.json({ error: "security_level" }, 403);
        return kind === "install" || isListed(job)
          ? enqueue(kind, job)
          : c.text("Invalid model install request is detected", 400);
      });
    } else if (dialect === "v4") {
      app
        .post("/manager/queue/install_model", async (c) => enqueue("install_model", await c.req.json()))
        .post("/manager/queue/task", async (c) => {
          const { kind, params, ...ids } = await c.req.json<{ kind: string; params: Job }>();
          return enqueue(kind, { ...params, ...ids });
        })
        .get("/manager/queue/history", (c) => {
          const ui_id = c.req.query("ui_id") ?? "";
          const result = results.get(ui_id);
          // 4.1 fails to write a finished task as JSON.
          if (result && version === "4.1") return c.body(null, 400);
          return c.json({ history: result ? { ui_id, result } : {} });
        });
    } else {
      app.get("/manager/queue/history", (c) => {
        const id = c.req.query("id") ?? "";
        return results.has(id) ? c.json({ nodepack_result: { [id]: results.get(id) } }) : c.body(null, 400);
      });
      app.post("/manager/queue/batch", async (c) => {
        const batch = await c.req.json<Record<string, Job[]>>();
        const jobs = ["install", "install_model"].flatMap((kind) => batch[kind]?.map((job) => ({ kind, job })) ?? []);
        for (const { kind, job } of strong ? [] : jobs) enqueue(kind, job);
        void work(server);
        return c.json({ failed: strong ? jobs.map(({ job }) => job.id) : [] });
      });
    }

    return new Hono().route(dialect === "v3" ? "/" : "/v2", app).get("/experiment/models/:folder", (c) => {
      const folder = c.req.param("folder");
      return c.json(
        server.nodes.modelsIn(folder).map((name) => ({ name, size: manager.files.get(`${folder}/${name}`)?.length })),
      );
    });
  }

  return manager;
}
