// `/api/jobs`: queue and history as one list.
import { Hono } from "hono";
import { isObject, type JsonObject } from "../../base/json.ts";
import { type HistoryEntry, itemOf, type QueueItem } from "../engine/queue.ts";
import { bodyOf, json } from "../python.ts";
import type { Server } from "../server.ts";
import { UUID } from "./prompt.ts";

const STATUSES = ["pending", "in_progress", "completed", "failed", "cancelled"];

function summary([priority, id, , extra]: QueueItem, status: string): JsonObject {
  const workflow_id = (extra.extra_pnginfo as { workflow?: JsonObject } | undefined)?.workflow?.id;
  return {
    id,
    status,
    priority,
    create_time: extra.create_time,
    outputs_count: 0,
    previewable_outputs_count: 0,
    workflow_id,
  };
}

function finished({ prompt, outputs, status }: HistoryEntry): JsonObject {
  const [event, last] = status.messages.at(-1) ?? [];
  const files = Object.entries(outputs).flatMap(([nodeId, output]) =>
    Object.entries(output).flatMap(([mediaType, items]) =>
      items.filter(isObject).map((file): JsonObject => ({ ...file, nodeId, mediaType })),
    ),
  );
  const previewable = files.filter((file) => file.mediaType !== "latents");
  return {
    ...summary(prompt, status.completed ? "completed" : event === "execution_error" ? "failed" : "cancelled"),
    execution_start_time: status.messages[0]?.[1].timestamp,
    execution_end_time: last?.timestamp,
    execution_error: event === "execution_error" ? last : undefined,
    outputs_count: files.length,
    previewable_outputs_count: previewable.length,
    preview_output: previewable.find((file) => file.type === "output") ?? previewable[0],
  };
}

function unfinished({ queue: { running, pending } }: Server): JsonObject[] {
  const waiting = pending.map((job) => summary(itemOf(job), "pending"));
  return running ? [summary(itemOf(running), "in_progress"), ...waiting] : waiting;
}

export function jobDetails(server: Server, id: string): JsonObject | undefined {
  const entry = server.queue.history.get(id);
  if (!entry) return unfinished(server).find((job) => job.id === id);
  const [, , prompt, extra_data] = entry.prompt;
  return {
    ...finished(entry),
    outputs: entry.outputs,
    execution_status: entry.status,
    workflow: { prompt, extra_data },
  };
}

const SORT_KEYS: Record<string, (job: JsonObject) => number> = {
  created_at: (job) => Number(job.create_time),
  execution_duration: (job) => Number(job.execution_end_time) - Number(job.execution_start_time) || 0,
};

function list(server: Server, query: Record<string, string | undefined>): Response {
  const { status, workflow_id, sort_by = "created_at", sort_order = "desc", limit, offset = "0" } = query;
  const wanted = status?.split(",") ?? STATUSES;
  const unknown = wanted.filter((name) => !STATUSES.includes(name));
  const key = SORT_KEYS[sort_by];
  const refuse = (error: string): Response => json({ error }, 400);
  if (unknown.length)
    return refuse(`Invalid status value(s): ${unknown.join(", ")}. Valid values: ${STATUSES.join(", ")}`);
  if (!key) return refuse("sort_by must be 'created_at' or 'execution_duration'");
  if (!/^(asc|desc)$/.test(sort_order)) return refuse("sort_order must be 'asc' or 'desc'");
  if (limit && !Number.isInteger(Number(limit))) return refuse("limit must be an integer");
  if (Number(limit) <= 0) return refuse("limit must be a positive integer");
  if (!Number.isInteger(Number(offset))) return refuse("offset must be an integer");

  const all = [...[...server.queue.history.values()].map(finished), ...unfinished(server)]
    .filter((job) => wanted.includes(job.status as string) && (!workflow_id || job.workflow_id === workflow_id))
    .sort((a, b) => key(a) - key(b));
  if (sort_order === "desc") all.reverse();
  const start = Math.max(0, Number(offset));
  const jobs = all.slice(start, limit ? start + Number(limit) : undefined);
  const has_more = start + jobs.length < all.length;
  return json({
    jobs,
    pagination: { offset: start, limit: limit ? Number(limit) : null, total: all.length, has_more },
  });
}

export function jobRoutes(server: Server): Hono {
  const routes = new Hono()
    .get("/", (c) => list(server, c.req.query()))
    .get("/:id", (c) => {
      const job = jobDetails(server, c.req.param("id"));
      return job ? json(job) : json({ error: "Job not found" }, 404);
    });
  if (!server.has.jobCancel) return routes;
  return routes
    .post("/:id/cancel", (c) => json({ cancelled: server.queue.cancel(c.req.param("id")) }))
    .post("/cancel", async (c) => {
      const body = await bodyOf(c.req).catch(() => undefined);
      if (!body) return json({ error: "Request body must be valid JSON" }, 400);
      if (!Array.isArray(body.job_ids)) return json({ error: "job_ids must be a list" }, 400);
      const invalid_ids = body.job_ids.filter((id) => !UUID.test(id));
      if (invalid_ids.length) return json({ error: "job_ids contains invalid id(s)", invalid_ids }, 400);
      return json({ cancelled: body.job_ids.map((id) => server.queue.cancel(id)).includes(true) });
    });
}
