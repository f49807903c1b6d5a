import { posix } from "node:path";
import { unescape as unquote } from "node:querystring";
import { type Context, Hono } from "hono";
import type { JsonObject } from "../../base/json.ts";
import { type Folder, inside, type StoredFile } from "../folder.ts";
import { bodyOf, empty, json, PythonError, text } from "../python.ts";
import type { Server } from "../server.ts";
import { sendFile } from "./files.ts";

const SETTINGS_FILE = "comfy.settings.json";

/** The router has decoded the segment once, and ComfyUI decodes it again. */
function pathIn(c: Context, parameter: string): string | undefined {
  return inside(unquote(c.req.param(parameter) ?? ""));
}

function under(folder: string, paths: Iterable<string>): string[] {
  return [...paths].filter((path) => !folder || path.startsWith(`${folder}/`)).sort();
}

export function userDataRoutes(server: Server): Hono {
  const userOf = (c: Context): Folder | undefined =>
    server.options.users ? server.users.get(c.req.header("comfy-user") ?? "default") : server.userData;

  function folderOf(c: Context): Folder {
    const folder = userOf(c);
    if (!folder) throw new PythonError("KeyError", "Unknown user");
    return folder;
  }

  function describe(folder: Folder, path: string, shown = path): JsonObject {
    const { bytes, modified } = folder.files.get(path) as StoredFile;
    const time = server.has.userDataMilliseconds ? modified : modified / 1000;
    return { path: shown, size: bytes.length, modified: time, created: time };
  }

  function write(c: Context, path: string | undefined, bytes: Uint8Array): Response {
    const folder = folderOf(c);
    if (!path) return empty(403);
    if (folder.folders.has(path)) return empty(400);
    if (c.req.query("overwrite") === "false" && folder.has(path)) return text("File already exists", 409);
    folder.write(path, bytes);
    return json(c.req.query("full_info") === "true" ? describe(folder, path) : server.native(path));
  }

  const settingsOf = (c: Context): JsonObject => JSON.parse(folderOf(c).text(SETTINGS_FILE) ?? "{}");

  function changeSettings(c: Context, changes: JsonObject): Response {
    folderOf(c).write(SETTINGS_FILE, JSON.stringify({ ...settingsOf(c), ...changes }));
    return empty();
  }

  return new Hono()
    .get("/users", () => {
      const { users } = server.options;
      const names = users && { users: Object.fromEntries(users.map((id) => [id, id.replace(/_[\da-f-]+$/, "")])) };
      return json({ storage: "server", ...(names ?? { migrated: server.userData.files.size > 0 }) });
    })
    .get("/settings", (c) => json(settingsOf(c)))
    .get("/settings/:id", (c) => json(settingsOf(c)[c.req.param("id")] ?? null))
    .post("/settings", async (c) => changeSettings(c, await bodyOf(c.req)))
    .post("/settings/:id", async (c) => changeSettings(c, { [c.req.param("id")]: await c.req.json() }))
    .get("/userdata", (c) => {
      const { dir: given, recurse, full_info, split } = c.req.query();
      if (!given) return text("Directory not provided", 400);
      const folder = folderOf(c);
      const dir = inside(given);
      if (dir === undefined) return text("Invalid directory", 403);
      if (dir && !folder.folders.has(dir)) return text("Directory not found", 404);
      const names = under(dir, folder.list()).map((path) => path.slice(dir ? dir.length + 1 : 0));
      const shown = names.filter((name) => recurse === "true" || !name.includes("/"));
      if (full_info === "true") return json(shown.map((name) => describe(folder, posix.join(dir, name), name)));
      return json(split === "true" ? shown.map((name) => [name, ...name.split("/")]) : shown);
    })
    .get("/v2/userdata", (c) => {
      const folder = userOf(c);
      const dir = inside(c.req.query("path") ?? "");
      if (!folder) return text("Invalid user specified in request", 403);
      if (dir === undefined) return text("Invalid path requested", 400);
      if (folder.has(dir)) return text("Requested path is not a directory", 400);
      if (dir && !folder.folders.has(dir)) return text("Requested path not found", 404);
      const folders = under(dir, folder.folders).map((path) => ({
        name: posix.basename(path),
        path,
        type: "directory",
      }));
      const files = under(dir, folder.list()).map((path) => {
        const { bytes, modified } = folder.files.get(path) as StoredFile;
        return { name: posix.basename(path), path, type: "file", size: bytes.length, modified: modified / 1000 };
      });
      return json([...folders, ...files]);
    })
    .get("/userdata/:file", (c) => {
      const folder = folderOf(c);
      const path = pathIn(c, "file");
      if (!path || folder.folders.has(path)) return empty(403);
      folder.makeParents(path);
      const file = folder.files.get(path);
      return file ? sendFile(c.req.raw, path, file) : empty(404);
    })
    .post("/userdata/:file", async (c) => write(c, pathIn(c, "file"), new Uint8Array(await c.req.arrayBuffer())))
    .delete("/userdata/:file", (c) => {
      const path = pathIn(c, "file");
      if (!path) return empty(403);
      if (folderOf(c).folders.has(path)) throw new PythonError("IsADirectoryError", path);
      return empty(folderOf(c).delete(path) ? 204 : 404);
    })
    .post("/userdata/:file/move/:dest", (c) => {
      const [from, to] = [pathIn(c, "file"), pathIn(c, "dest")];
      if (!from) return empty(403);
      const bytes = folderOf(c).read(from);
      const reply = bytes ? write(c, to, bytes) : empty(404);
      if (reply.ok && from !== to) folderOf(c).delete(from);
      return reply;
    });
}
