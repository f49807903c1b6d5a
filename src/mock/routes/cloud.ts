// Where Comfy Cloud differs from a local ComfyUI, going by its OpenAPI document. What that leaves out is absent here.
import { extname } from "node:path";
import { Hono } from "hono";
import { sha256 } from "../../base/hash.ts";
import { type Listener, listen } from "../../base/runtime/serve.ts";
import { isFolderType, type StoredFile } from "../folder.ts";
import { pathOf, receivedRequest } from "../middleware.ts";
import { empty, json } from "../python.ts";
import type { ReceivedRequest, Server } from "../server.ts";
import { findFile, sendFile } from "./files.ts";
import { jobDetails } from "./jobs.ts";
import { UUID } from "./prompt.ts";

/** The host of the signed addresses, which must never see the user's key. */
export interface Storage extends Listener {
  requests: ReceivedRequest[];
  sign(name: string, file: StoredFile): string;
}

export async function startStorage(): Promise<Storage> {
  const signed = new Map<string | null, [string, StoredFile]>();
  const requests: ReceivedRequest[] = [];
  const listener = await listen((request) => {
    requests.push(receivedRequest(request));
    const found = signed.get(new URL(request.url).searchParams.get("signature"));
    return found ? sendFile(request, ...found) : empty(403);
  });
  function sign(name: string, file: StoredFile): string {
    const signature = crypto.randomUUID();
    signed.set(signature, [name, file]);
    return `${listener.url}/object?signature=${signature}`;
  }
  return { ...listener, requests, sign };
}

const SERVED = /^\/(api\/|ws$|templates\/|internal\/logs)/;
const ABSENT = /^\/api\/(models|object_info\/|history\/|v2\/)/;
const MAX_UPLOAD_BYTES = 50_000_000;

function refuse(code: string, message: string, status: number): Response {
  return json({ code, message }, status);
}

/** Storage is flat and goes by content. The subfolder is only repeated back. */
async function upload(server: Server, form: FormData): Promise<Response> {
  const image = form.get("image");
  const type = String(form.get("type") ?? "output");
  if (!(image instanceof File) || image.size > MAX_UPLOAD_BYTES || !isFolderType(type))
    return refuse("BAD_REQUEST", "The upload is missing or too large", 400);
  const bytes = await image.bytes();
  const name = sha256(bytes) + extname(image.name);
  server.files[type].write(name, bytes);
  return json({ name, subfolder: form.get("subfolder") ?? "", type });
}

export function cloudRoutes(server: Server, storage: Storage): Hono {
  const notFound = (): Response => refuse("NOT_FOUND", "Not found", 404);
  return new Hono()
    .use(async (c, next) => {
      const path = pathOf(c, server);
      const bearer = c.req.header("authorization")?.replace(/^Bearer /, "");
      const key = path === "/ws" ? c.req.query("token") : (c.req.header("x-api-key") ?? bearer);
      if (!SERVED.test(path) || ABSENT.test(path)) return notFound();
      const allowed = path.startsWith("/templates/") || key === server.options.cloud?.apiKey;
      return allowed ? next() : refuse("UNAUTHORIZED", "Authentication required", 401);
    })
    .get("/api/history", notFound)
    .get("/api/workflow_templates", () => json({}))
    .get("/api/history_v2/:id", (c) => {
      const entry = server.queue.history.get(c.req.param("id"));
      return entry ? json({ [c.req.param("id")]: entry }) : notFound();
    })
    .get("/api/view", (c) => {
      const found = findFile(server, c.req.query());
      return typeof found === "number" ? notFound() : c.redirect(storage.sign(...found), 302);
    })
    .post("/api/upload/image", async (c) => upload(server, await c.req.formData()))
    .post("/api/interrupt", () => {
      server.queue.interrupt();
      return empty();
    })
    .on(["GET", "POST"], ["/api/jobs/:id", "/api/jobs/:id/cancel"], async (c, next) => {
      const id = c.req.param("id");
      if (id === "cancel") return next();
      if (!UUID.test(id)) return refuse("BAD_REQUEST", "job_id is not a valid UUID", 400);
      return jobDetails(server, id) ? next() : notFound();
    });
}
