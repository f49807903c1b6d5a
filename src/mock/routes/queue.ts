import { Hono } from "hono";
import type { JsonObject } from "../../base/json.ts";
import { itemOf, type Job } from "../engine/queue.ts";
import { bodyOf, empty, int, json } from "../python.ts";
import type { Server } from "../server.ts";

/** Which ids a body of `{clear}` or `{delete}` asks to have removed. */
function doomed(body: JsonObject): (id: string) => boolean {
  return (id) => Boolean(body.clear) || (Array.isArray(body.delete) && body.delete.includes(id));
}

export function queueRoutes(server: Server): Hono {
  const listed = (job: Job): unknown =>
    itemOf(server.has.queueHidesCredentials ? job : { ...job, extra: { ...job.extra, ...job.credentials } });

  return new Hono()
    .get("/queue", () => {
      const { running, pending } = server.queue;
      return json({ queue_running: running ? [listed(running)] : [], queue_pending: pending.map(listed) });
    })
    .post("/queue", async (c) => {
      const isDoomed = doomed(await bodyOf(c.req));
      server.queue.remove((job) => isDoomed(job.id));
      return empty();
    })
    .get("/history", (c) => {
      const entries = [...server.queue.history];
      const count = Number(int(c.req.query("max_items") ?? entries.length));
      const offset = Number(int(c.req.query("offset") ?? -1));
      const start = offset < 0 ? Math.max(0, entries.length - count) : offset;
      return json(Object.fromEntries(entries.slice(start, start + count)));
    })
    .get("/history/:id", (c) => json({ [c.req.param("id")]: server.queue.history.get(c.req.param("id")) }))
    .post("/history", async (c) => {
      const { history } = server.queue;
      for (const id of [...history.keys()].filter(doomed(await bodyOf(c.req)))) history.delete(id);
      return empty();
    })
    .post("/interrupt", async (c) => {
      const body = await bodyOf(c.req).catch((): JsonObject => ({}));
      server.queue.interrupt(body.prompt_id);
      return empty();
    })
    .post("/free", async (c) => {
      const { queue } = server;
      if ((await bodyOf(c.req)).free_memory) void queue.idle().then(() => queue.cache.clear());
      return empty();
    });
}
