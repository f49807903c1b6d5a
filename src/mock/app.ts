import { Hono } from "hono";
import { messageOf } from "../base/errors.ts";
import { authenticate, checkOrigin, injectFaults, receivedRequest } from "./middleware.ts";
import type { Routes } from "./options.ts";
import { empty, text } from "./python.ts";
import { cloudRoutes, type Storage } from "./routes/cloud.ts";
import { discoveryRoutes } from "./routes/discovery.ts";
import { fileRoutes } from "./routes/files.ts";
import { internalRoutes } from "./routes/internal.ts";
import { jobRoutes } from "./routes/jobs.ts";
import { promptRoutes } from "./routes/prompt.ts";
import { queueRoutes } from "./routes/queue.ts";
import { templateRoutes } from "./routes/templates.ts";
import { userDataRoutes } from "./routes/user-data.ts";
import type { Server } from "./server.ts";

const CORE = [promptRoutes, queueRoutes, fileRoutes, userDataRoutes, discoveryRoutes];

export function createApp(server: Server, storage?: Storage): Routes {
  const { prefix = "", plugins = [] } = server.options;
  const site: Routes = new Hono();
  site.use(injectFaults(server), authenticate(server), checkOrigin(server));
  if (storage) site.route("/", cloudRoutes(server, storage));

  const api: Routes = new Hono();
  for (const routes of [...plugins, ...CORE]) api.route("/", routes(server) as Routes);
  api.get("/ws", (c) => {
    if (server.faults.socket === "refused") return empty(403);
    if (!c.req.header("upgrade"))
      return text('No WebSocket UPGRADE hdr: None\n Can "Upgrade" only to "WebSocket".', 400);
    const chosen = storage ? undefined : c.req.query("clientId");
    return c.env.upgrade(server.sockets.accept(chosen || crypto.randomUUID().replaceAll("-", "")));
  });
  site.route("/", api).route("/api", api).route("/", templateRoutes(server)).route("/internal", internalRoutes(server));
  if (server.has.jobs) site.route("/api/jobs", jobRoutes(server));

  const app: Routes = new Hono();
  app.use((c, next) => {
    server.requests.push(receivedRequest(c.req.raw));
    return next();
  });
  app.route(prefix, site);
  // ComfyUI serves its frontend from a catch-all GET route, so any other method on an unknown path is "not allowed".
  app.notFound((c) => (/GET|HEAD/.test(c.req.method) ? empty(404) : text("405: Method Not Allowed", 405)));
  app.onError((error) => {
    server.log(`Error handling request: ${messageOf(error)}`, "ERROR");
    return text("500 Internal Server Error\n\nServer got itself in trouble", 500);
  });
  return app;
}
