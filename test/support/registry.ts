// A Comfy Registry on loopback.
import { strToU8, zipSync } from "fflate";
import { Hono } from "hono";
import { later } from "./scratch.ts";

/**
 * `packs` is `[{id, description?, repository?, status?, versions: [{version, status?, deprecated?, dependencies?,
 * classes?: [name or record], files?: {path: text}, zip?: bytes}]}]`, oldest version first. It may change later.
 * Put `url` in COMFYUI_REGISTRY_URL. `requests` holds each path asked for.
 */
export function mockRegistry(packs = []) {
  const requests = [];
  const app = new Hono();
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: (request) => app.fetch(request) });
  const url = `http://127.0.0.1:${server.port}`;
  later(() => server.stop(true));

  const releaseOf = (pack, { files, zip, classes, status = "Active", ...rest }) => ({
    node_id: pack.id,
    status: `NodeVersionStatus${status}`,
    downloadUrl: `${url}/archives/${pack.id}/${rest.version}/node.zip`,
    dependencies: [],
    deprecated: false,
    ...rest,
  });
  const recordOf = ({ versions, status = "Active", ...pack }) => ({
    name: pack.id,
    publisher: { id: "someone" },
    downloads: 0,
    ...pack,
    status: `NodeStatus${status}`,
    latest_version: versions.length ? releaseOf(pack, versions.at(-1)) : undefined,
  });
  const classesOf = ({ classes = [] }) =>
    classes.map((each) => (each.comfy_node_name ? each : { comfy_node_name: each }));
  const missing = (c) => c.json({ message: "Not found" }, 404);
  const paged = (c, all) => {
    const [page, limit] = [Number(c.req.query("page") ?? 1), Number(c.req.query("limit") ?? 10)];
    return { items: all.slice((page - 1) * limit, page * limit), page, limit, pages: Math.ceil(all.length / limit) };
  };
  const withPack = (answer) => (c) => {
    const pack = packs.find(({ id }) => id === c.req.param("id"));
    return pack ? answer(c, pack) : missing(c);
  };
  const withVersion = (answer) =>
    withPack((c, pack) => {
      const wanted = c.req.param("version") ?? c.req.query("version");
      const release = pack.versions.findLast(({ version }) => !wanted || version === wanted);
      return release ? answer(c, release, pack) : missing(c);
    });

  app.use((c, next) => {
    requests.push(c.req.path);
    return next();
  });
  app.get("/nodes/search", (c) => {
    const words = (c.req.query("search") ?? "").toLowerCase();
    const found = packs.filter((pack) => `${pack.id} ${pack.name} ${pack.description}`.toLowerCase().includes(words));
    const { items, page, limit, pages } = paged(c, found);
    return c.json({ nodes: items.map(recordOf), total: found.length, page, limit, totalPages: pages });
  });
  app.get(
    "/nodes/:id",
    withPack((c, pack) => c.json(recordOf(pack))),
  );
  app.get(
    "/nodes/:id/versions",
    withPack((c, pack) => c.json(pack.versions.map((each) => releaseOf(pack, each)))),
  );
  app.get(
    "/nodes/:id/install",
    withVersion((c, release, pack) => c.json(releaseOf(pack, release))),
  );
  app.get(
    "/nodes/:id/versions/:version/comfy-nodes",
    withVersion((c, release) => {
      const { items, pages } = paged(c, classesOf(release));
      return c.json({ comfy_nodes: items, totalNumberOfPages: pages });
    }),
  );
  app.get("/comfy-nodes/:name/node", (c) => {
    const defines = (release) => classesOf(release).some((each) => each.comfy_node_name === c.req.param("name"));
    const pack = packs.find(({ versions }) => versions.some(defines));
    return pack ? c.json(recordOf(pack)) : missing(c);
  });
  app.get(
    "/archives/:id/:version/node.zip",
    withVersion((c, { zip, version, files = { "__init__.py": "" } }, { id }) =>
      c.body(zip ?? zipOf({ "pyproject.toml": projectFile(id, version), ...files })),
    ),
  );
  return { url, packs, requests };
}

export function zipOf(files) {
  return zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])));
}

/** Every published pack has one. */
export function projectFile(id, version) {
  return `[project]\nname = "${id}"\nversion = "${version}"\n`;
}
