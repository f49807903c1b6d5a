import { Hono } from "hono";
import { isFolderType } from "../folder.ts";
import { bodyOf, empty, json, PythonError } from "../python.ts";
import type { Server } from "../server.ts";

export function internalRoutes(server: Server): Hono {
  return new Hono()
    .get("/logs", () => json(server.logs.map(({ t, m }) => `${t} - ${m}`).join("")))
    .get("/logs/raw", () => json({ entries: server.logs, size: { cols: 80, rows: 24 } }))
    .patch("/logs/subscribe", async (c) => {
      const { clientId, enabled } = await bodyOf(c.req);
      if (typeof clientId !== "string") throw new PythonError("KeyError", "'clientId'");
      server.logSubscribers[enabled ? "add" : "delete"](clientId);
      return empty();
    })
    .get("/folder_paths", () => {
      const place = (name: string): string => server.absolute(name === "custom_nodes" ? name : `models/${name}`);
      return json(Object.fromEntries(Object.keys(server.models).map((name) => [name, [place(name)]])));
    })
    .get("/files/:type", (c) => {
      const type = c.req.param("type");
      if (!isFolderType(type)) return json({ error: "Invalid directory type" }, 400);
      const names = server.files[type].list().filter((path) => !path.includes("/"));
      return json(names.reverse().map((name) => `${name} [${type}]`));
    });
}
