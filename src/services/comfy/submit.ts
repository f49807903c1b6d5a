// Queueing a prompt exactly once, and reading the server's verdict on it.

import { sleep } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import { isObject, parseJson } from "../../base/json.ts";
import { HttpError, Unreachable } from "../../base/net/errors.ts";
import { listSome, quote } from "../../base/text.ts";
import type { Prompt } from "../../workflow/prompt.ts";
import { linkedNodes } from "../../workflow/validate/graph.ts";
import type { Comfy } from "./index.ts";

const LOOKUP_DELAYS_MS = [250, 500, 1000, 2000];

/** The job may or may not have reached the server, so it must not be sent again. */
export class Unconfirmed extends Refusal {
  constructor(message: string) {
    super("unreachable", message);
  }
}

export interface Submission {
  /** The id to ask for. Some servers choose their own. */
  id?: string;
  prompt: Prompt;
  /** The editor workflow, which the server embeds in what it saves. */
  workflow?: unknown;
  /** Send only with a graph that needs it: older servers show it to everyone in `/queue`. */
  partnerKey?: string;
  /** Someone is watching. By default ComfyUI sends no previews while it samples. */
  wantsPreviews?: boolean;
}

export interface Accepted {
  id: string;
  /** Why each output branch that the server left out was invalid. The job runs without them. */
  skipped: string[];
}

interface NodeError {
  class_type?: string;
  dependent_outputs?: string[];
  errors?: { message?: string; details?: string }[];
}

export interface Verdict {
  prompt_id?: string;
  error?: string | { type?: string; message?: string; details?: string };
  node_errors?: Record<string, NodeError>;
}

export async function submit(comfy: Comfy, submission: Submission): Promise<Accepted> {
  const { id = crypto.randomUUID(), prompt, workflow, partnerKey, wantsPreviews } = submission;
  const json = {
    prompt,
    prompt_id: id,
    client_id: await comfy.clientId(),
    extra_data: {
      extra_pnginfo: workflow && { workflow },
      api_key_comfy_org: partnerKey,
      comfy_easel_run: id,
      ...(wantsPreviews && comfy.server.dialect !== "cloud" && { preview_method: "auto" }),
    },
  };
  const feeding = new Set(Object.values(prompt).flatMap(linkedNodes));
  comfy.tracker.of(id).lastNodes = new Set(Object.keys(prompt).filter((node) => !feeding.has(node)));
  await comfy.socket.connect();
  for (let attempt = 1; ; attempt++) {
    try {
      return own(comfy, acceptedOf(await comfy.http.json<Verdict>("/api/prompt", { json })));
    } catch (error) {
      if (error instanceof HttpError) throw refusalOf(error);
      if (!(error instanceof Unreachable) || error.cause === "refused") throw error;
      // The server runs an id twice if it is sent twice, so a lost reply is never answered by just sending again.
      const arrived = comfy.server.dialect === "cloud" ? undefined : await hasArrived(comfy, id);
      if (arrived) return own(comfy, { id, skipped: [] });
      if (arrived === undefined || error.cause === "timeout") {
        const check =
          comfy.server.dialect === "cloud" ? "comfyui_status" : `comfyui_wait_for_workflow with prompt_id ${id}`;
        throw new Unconfirmed(`${error.message} The job may have been queued: check ${check} before running it again.`);
      }
      if (attempt === 3) throw new Refusal("unreachable", `${error.message} Nothing was queued.`);
    }
  }
}

function own(comfy: Comfy, accepted: Accepted): Accepted {
  Object.assign(comfy.tracker.of(accepted.id), { ours: true, hasSkippedBranch: accepted.skipped.length > 0 });
  return accepted;
}

/** Undefined when there is no telling. A server that was away may have restarted, and forgotten a job that it ran. */
async function hasArrived(comfy: Comfy, id: string): Promise<boolean | undefined> {
  for (const [tries, delay] of LOOKUP_DELAYS_MS.entries()) {
    await sleep(delay);
    try {
      if (await comfy.jobs.get(id)) return true;
      return tries === 0 ? false : undefined;
    } catch (error) {
      if (!(error instanceof Unreachable) || error.cause === "timeout") break;
    }
  }
  return undefined;
}

export function acceptedOf(verdict: Verdict | undefined): Accepted {
  if (typeof verdict?.prompt_id !== "string") throw rejectionOf(verdict ?? {});
  return { id: verdict.prompt_id, skipped: describeNodeErrors(verdict) };
}

function rejectionOf(verdict: Verdict): Refusal {
  const { error = "no reason given" } = verdict;
  const nodes = describeNodeErrors(verdict);
  const summary = typeof error === "string" ? error : [error.message, error.details].filter(Boolean).join(": ");
  const reasons = nodes.length ? nodes : [quote(summary, 400)];
  return new Refusal(
    "invalid_workflow",
    `ComfyUI refused the workflow; nothing was queued.\n${listSome(reasons, 8, "\n")}`,
  );
}

function refusalOf(error: HttpError): Refusal {
  if (error.body.includes("QUEUE_LIMIT"))
    return new Refusal(
      "busy",
      "The server's queue is full; this job was not queued. Try again when some have finished.",
    );
  try {
    const verdict = parseJson(error.body);
    return isObject(verdict) && verdict.error && error.status !== 401 ? rejectionOf(verdict) : error;
  } catch {
    return error;
  }
}

function describeNodeErrors({ node_errors }: Verdict): string[] {
  return Object.entries(node_errors ?? {}).flatMap(([node, { class_type, errors = [], dependent_outputs = [] }]) =>
    errors.map(({ message, details }) => {
      const reason = quote([message, details].filter(Boolean).join(": "), 200);
      return `Node ${node} (${class_type}), needed by output ${dependent_outputs.join(", ")}: ${reason}`;
    }),
  );
}
