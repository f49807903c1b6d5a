// What the server is, and what it has installed.
import { statSync } from "node:fs";
import { join } from "node:path";
import { Hono } from "hono";
import { blueprintWithId, listedBlueprints } from "../blueprints.ts";
import { empty, json } from "../python.ts";
import type { Server } from "../server.ts";

const GIB = 2 ** 30;

function systemStats({ version, options }: Server): object {
  const memory = { vram_total: 24 * GIB, vram_free: 23 * GIB, torch_vram_total: 0, torch_vram_free: 0 };
  return {
    system: {
      os: options.windows ? "win32" : "linux",
      ram_total: 32 * GIB,
      ram_free: 24 * GIB,
      comfyui_version: version,
      required_frontend_version: "1.49.6",
      python_version: "3.12.0 (mock)",
      pytorch_version: "2.10.0",
      embedded_python: Boolean(options.windows),
      argv: ["main.py"],
    },
    devices: [{ name: "mock", type: "cpu", index: null, ...memory }],
  };
}

export function discoveryRoutes(server: Server): Hono {
  const { nodes, models } = server;
  const classes = (names: string[]): Response => json(Object.fromEntries(names.map((name) => [name, nodes.get(name)])));
  const inFolder = (folder: string, describe: (name: string) => unknown): Response =>
    Object.hasOwn(models, folder) ? json(nodes.modelsIn(folder).map(describe)) : empty(404);

  return new Hono()
    .get("/system_stats", () => json(systemStats(server)))
    .get("/features", () => json(server.featureFlags))
    .get("/extensions", () => json(server.extensions))
    .get("/i18n", () => json({}))
    .get("/object_info", () => classes(nodes.names()))
    .get("/object_info/:name", (c) => classes([c.req.param("name")]))
    .get("/node_replacements", () => (server.has.nodeReplacements ? json(server.replacements) : empty(404)))
    .get("/global_subgraphs", () => (server.has.globalSubgraphs ? json(listedBlueprints()) : empty(404)))
    .get("/global_subgraphs/:id", (c) =>
      server.has.globalSubgraphs ? json(blueprintWithId(c.req.param("id"))) : empty(404),
    )
    .get("/embeddings", () => json(nodes.modelsIn("embeddings").map((name) => name.replace(/\.\w+$/, ""))))
    .get("/models", () => json(Object.keys(models)))
    .get("/models/:folder", (c) => inFolder(c.req.param("folder"), (name) => name))
    .get("/experiment/models", () => {
      const names = Object.keys(models).filter((name) => name !== "configs" && name !== "custom_nodes");
      return json(names.map((name) => ({ name, folders: [server.absolute(`models/${name}`)] })));
    })
    .get("/experiment/models/:folder", (c) =>
      inFolder(c.req.param("folder"), (name) => {
        const { root } = server.options;
        const onDisk = root
          ? statSync(join(root, "models", c.req.param("folder"), name), { throwIfNoEntry: false })
          : undefined;
        return { name, pathIndex: 0, modified: 0, created: 0, size: onDisk?.size ?? 2 * GIB };
      }),
    )
    .get("/workflow_templates", () => {
      const packs: Record<string, string[]> = {};
      for (const path of server.packTemplates.list()) {
        const [, pack, name] = /^(.+)\/(.+)\.json$/.exec(path) ?? [];
        if (pack && name) packs[pack] = [...(packs[pack] ?? []), name];
      }
      return json(packs);
    });
}
