import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Hono } from "hono";
import { inside, type StoredFile } from "../folder.ts";
import { text } from "../python.ts";
import type { Server } from "../server.ts";
import { sendFile } from "./files.ts";

async function coreTemplate({ options, templates }: Server, path: string): Promise<StoredFile | undefined> {
  if (!options.templates) return templates.files.get(path);
  const bytes = await readFile(join(options.templates, path)).catch(() => undefined);
  return bytes && { bytes, modified: 0 };
}

export function templateRoutes(server: Server): Hono {
  return new Hono()
    .get("/templates/:path{.+}", async (c) => {
      const path = inside(c.req.param("path"));
      const file = path && (await coreTemplate(server, path));
      return file ? sendFile(c.req.raw, path, file) : text("404: Not Found", 404);
    })
    .get("/api/workflow_templates/:path{.+}", (c) => {
      const file = server.packTemplates.files.get(c.req.param("path"));
      return file ? sendFile(c.req.raw, c.req.param("path"), file) : c.notFound();
    });
}
