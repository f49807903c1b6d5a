// ComfyUI's real editor, from the `comfyui-frontend-package` wheel, and the few routes that only it needs.
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { Hono } from "hono";
import { getMimeType } from "hono/utils/mime";
import { Refusal } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import type { Plugin } from "./options.ts";
import { bodyOf, empty, json } from "./python.ts";

/** `folder` is the wheel's `static` folder, or one that it was unpacked or installed into. */
export async function frontendPlugin(folder: string, settings: JsonObject = {}): Promise<Plugin> {
  const root = ["", "static", "comfyui_frontend_package/static"]
    .map((inner) => join(folder, inner))
    .find((candidate) => existsSync(join(candidate, "index.html")));
  if (!root) {
    throw new Refusal(
      "not_found",
      `${folder} holds no frontend. Get one with: pip install --target DIR comfyui-frontend-package`,
    );
  }
  // Only what is listed is served, so no path can lead out of the folder.
  const entries = await readdir(root, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  const files = new Map(paths.map((path) => [`/${relative(root, path).replaceAll("\\", "/")}`, path]));
  files.set("/", join(root, "index.html"));

  return (server) => {
    const stored: JsonObject = { "Comfy.TutorialCompleted": true, ...settings };
    return new Hono()
      .get("/users", () => json({ storage: "server", migrated: true }))
      .get("/settings", () => json(stored))
      .post("/settings", async (c) => {
        Object.assign(stored, await bodyOf(c.req));
        return empty();
      })
      .post("/settings/:id", async (c) => {
        stored[c.req.param("id")] = await c.req.json();
        return empty();
      })
      .get("*", async (c, next) => {
        const file = files.get(c.req.path.slice(server.options.prefix?.length));
        if (!file) return next();
        const headers = { "content-type": getMimeType(file) ?? "application/octet-stream" };
        return new Response(await readFile(file), { headers });
      });
  };
}
