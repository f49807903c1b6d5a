// What is sent to be queued, and the server's verdict on it.
import { Refusal } from "../../base/errors.ts";
import { isObject, parseJson } from "../../base/json.ts";
import type { HttpError } from "../../base/net/errors.ts";
import { listSome, quote } from "../../base/text.ts";
import type { Prompt } from "../../workflow/prompt.ts";

export const QUEUE_FULL = "The server's queue is full; this job was not queued. Try again when some have finished.";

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
  /** No node pack has a node in it. */
  isCore?: boolean;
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

export function acceptedOf(verdict: Verdict | undefined): Accepted {
  if (typeof verdict?.prompt_id !== "string") throw rejectionOf(verdict ?? {});
  return { id: verdict.prompt_id, skipped: describeNodeErrors(verdict) };
}

export function rejectionOf(verdict: Verdict): Refusal {
  const { error = "no reason given" } = verdict;
  const nodes = describeNodeErrors(verdict);
  const summary = typeof error === "string" ? error : [error.message, error.details].filter(Boolean).join(": ");
  const reasons = nodes.length ? nodes : [quote(summary, 400)];
  return new Refusal(
    "invalid_workflow",
    `ComfyUI refused the workflow; nothing was queued.\n${listSome(reasons, 8, "\n")}`,
  );
}

export function refusalOf(error: HttpError): Refusal {
  if (error.body.includes("QUEUE_LIMIT")) return new Refusal("busy", QUEUE_FULL);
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
