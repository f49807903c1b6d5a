// Input, output and temp files: `/view` and `/upload/image`.
import { posix } from "node:path";
import { Hono } from "hono";
import { getMimeType } from "hono/utils/mime";
import { annotated, type Folder, inside, isFolderType, type StoredFile } from "../folder.ts";
import { empty, json, PythonError, text } from "../python.ts";
import { MAX_UPLOAD_BYTES, type Server } from "../server.ts";

/** With ranges and revalidation. Types that a browser would run are served as plain bytes. */
export function sendFile(request: Request, name: string, { bytes, modified }: StoredFile): Response {
  const type = getMimeType(name) ?? "";
  const etag = `"${modified.toString(16)}-${bytes.length.toString(16)}"`;
  const headers = {
    "Content-Type": /^$|html|xml|javascript/.test(type) ? "application/octet-stream" : type,
    "Accept-Ranges": "bytes",
    ETag: etag,
  };
  if (request.headers.get("if-none-match") === etag) return new Response(null, { status: 304, headers });
  const [, from, to] = /^bytes=(\d*)-(\d*)$/.exec(request.headers.get("range") ?? "") ?? [];
  if (!from && !to) return new Response(bytes, { headers });
  const start = from ? Number(from) : Math.max(0, bytes.length - Number(to));
  const part = bytes.subarray(start, from && to ? Number(to) + 1 : undefined);
  const range = `bytes ${part.length ? `${start}-${start + part.length - 1}` : "*"}/${bytes.length}`;
  return new Response(part, { status: part.length ? 206 : 416, headers: { ...headers, "Content-Range": range } });
}

/** The file that a `/view` query names, or the status to refuse it with. */
export function findFile(server: Server, query: Record<string, string | undefined>): [string, StoredFile] | number {
  if (query.filename === undefined) return 404;
  const { name, type = query.type ?? "output" } = annotated(query.filename);
  if (!name || name.startsWith("/") || name.includes("..") || !isFolderType(type)) return 400;
  const path = inside(query.subfolder ?? "", posix.basename(name));
  if (path === undefined) return 403;
  const file = server.files[type].files.get(path);
  return file ? [path, file] : 404;
}

/** The same bytes keep their name; other bytes under a taken name get `name (1).ext`. */
function freePath(folder: Folder, path: string, bytes: Buffer): string {
  const { dir, name, ext } = posix.parse(path);
  let candidate = path;
  for (let copy = 1; !bytes.equals(folder.read(candidate) ?? bytes); copy++) {
    candidate = posix.join(dir, `${name} (${copy})${ext}`);
  }
  return candidate;
}

export function fileRoutes(server: Server): Hono {
  return new Hono()
    .get("/view", (c) => {
      const found = findFile(server, c.req.query());
      return typeof found === "number" ? empty(found) : sendFile(c.req.raw, ...found);
    })
    .post("/upload/image", async (c) => {
      const form = await c.req.formData();
      const image = form.get("image");
      const type = String(form.get("type") ?? "input");
      const subfolder = String(form.get("subfolder") ?? "");
      if (image === null) return empty(400);
      if (typeof image === "string" || !isFolderType(type)) throw new PythonError("AttributeError", "bad form field");
      if (image.size > MAX_UPLOAD_BYTES) return text(`Maximum request body size ${MAX_UPLOAD_BYTES} exceeded.`, 413);
      const wanted = inside(subfolder, image.name);
      if (!wanted) return empty(400);
      if (image.name.includes("/")) throw new PythonError("FileNotFoundError", image.name);

      const bytes = Buffer.from(await image.arrayBuffer());
      const folder = server.files[type];
      const path = /^(true|1)$/.test(String(form.get("overwrite"))) ? wanted : freePath(folder, wanted, bytes);
      folder.write(path, bytes);
      return json({ name: posix.basename(path), subfolder, type });
    });
}
