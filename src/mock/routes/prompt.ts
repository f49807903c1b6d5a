import { Hono } from "hono";
import { isObject, type JsonObject } from "../../base/json.ts";
import { problem } from "../engine/check-value.ts";
import type { Graph } from "../engine/graph.ts";
import { validate } from "../engine/validate.ts";
import { bodyOf, float, json, PythonError } from "../python.ts";
import type { Server } from "../server.ts";

export const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

function refuse(type: string, message: string, details: string): Response {
  return json({ error: problem(type, message, details), node_errors: {} }, 400);
}

/** Swaps a class that is gone for its successor, and maps its inputs. */
function applyReplacements(server: Server, graph: Graph): void {
  for (const node of Object.values(graph)) {
    const replacement = server.replacements[node.class_type]?.[0];
    if (!replacement || !server.has.nodeReplacements || server.nodes.get(node.class_type)) continue;
    if (!node._meta) throw new PythonError("KeyError", "'_meta'");
    const mapping = (replacement.input_mapping ?? []) as { new_id: string; old_id?: string; set_value?: unknown }[];
    node.class_type = replacement.new_node_id as string;
    node.inputs = Object.fromEntries(
      mapping.map((row) => [row.new_id, row.old_id ? node.inputs[row.old_id] : row.set_value]),
    );
  }
}

function submit(server: Server, body: JsonObject): Response {
  server.log("got prompt");
  const { queue } = server;
  const number = "number" in body ? float(body.number) : (body.front ? -1 : 1) * queue.nextNumber++;
  if (!("prompt" in body)) return refuse("no_prompt", "No prompt provided", "No prompt provided");
  const id = String(body.prompt_id ?? crypto.randomUUID());
  if (server.has.uuidPromptIds && !UUID.test(id)) {
    const details =
      "prompt_id must be a UUID string in canonical lowercase hyphenated form; omit it to let the server generate one";
    return refuse("invalid_prompt_id", "prompt_id must be a valid UUID", details);
  }
  const { prompt, extra_data = {} } = body;
  if (!isObject(prompt) || !isObject(extra_data)) throw new PythonError("TypeError", "expected a dict");
  const graph = structuredClone(prompt) as Graph;
  applyReplacements(server, graph);

  const { error, node_errors, outputs } = validate(server, graph, body.partial_execution_targets as unknown[]);
  if (error) {
    server.log(`invalid prompt: ${error.message}`, "WARNING");
    return json({ error, node_errors }, 400);
  }
  const { api_key_comfy_org, auth_token_comfy_org, ...extra } = extra_data;
  if ("client_id" in body) extra.client_id = body.client_id;
  if (server.has.createTime) extra.create_time = Date.now();
  const credentials = { api_key_comfy_org, auth_token_comfy_org };
  queue.add({ id, number, graph, extra, credentials, outputs, clientId: (extra.client_id as string) ?? undefined });
  return json({ prompt_id: id, number, node_errors });
}

export function promptRoutes(server: Server): Hono {
  return new Hono()
    .get("/prompt", () => json(server.queue.status()))
    .post("/prompt", async (c) => {
      const body = await bodyOf(c.req);
      server.submitted.push(body);
      // Comfy Cloud chooses the job's id itself, and tells all of the user's sockets about it.
      return submit(server, server.options.cloud ? { ...body, prompt_id: undefined, client_id: "cloud" } : body);
    });
}
