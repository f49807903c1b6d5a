// Queueing a prompt through API v2, at most once.
import { Refusal } from "../../../base/errors.ts";
import { isObject, parseJson } from "../../../base/json.ts";
import { HttpError, Unreachable } from "../../../base/net/errors.ts";
import type { Prompt } from "../../../workflow/prompt.ts";
import type { Http } from "../http.ts";
import { type Accepted, QUEUE_FULL, rejectionOf, type Submission, Unconfirmed, type Verdict } from "../verdict.ts";
import { apiOf } from "./api.ts";
import { referenceTo } from "./files.ts";

/** The SDK writes plain JSON, which would throw on a seed beyond 2^53. */
function forSdk(value: unknown): unknown {
  if (typeof value === "bigint") return JSON.rawJSON(`${value}`);
  if (Array.isArray(value)) return value.map(forSdk);
  if (!isObject(value)) return referenceTo(value) ?? value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, forSdk(item)]));
}

function reasonOf({ body }: HttpError): { code?: string; message?: string; details?: Verdict | null } {
  try {
    return (parseJson(body) as { error?: object }).error ?? {};
  } catch {
    return {};
  }
}

/** The server refuses a second job with the same key, so a request whose reply was lost can be sent again. */
export async function submit(http: Http, { id, prompt, partnerKey }: Submission & { id: string }): Promise<Accepted> {
  const api = await apiOf(http);
  const options = { idempotencyKey: id, extraData: partnerKey ? { api_key_comfy_org: partnerKey } : undefined };
  const unconfirmed = (cause: Error): Unconfirmed =>
    new Unconfirmed(`${cause.message} The job may have been queued, but API v2 cannot find it without the reply.`);
  let lost: Unreachable | undefined;
  for (;;) {
    try {
      return { id: (await api.postJobs(forSdk(prompt) as Prompt, options)).id, skipped: [] };
    } catch (error) {
      if (lost && (error instanceof Unreachable || error instanceof HttpError)) {
        const isVerdict = error instanceof HttpError && reasonOf(error).code === "invalid_workflow";
        if (!isVerdict) throw unconfirmed(lost);
      }
      if (error instanceof HttpError) throw refusalOf(error);
      if (!(error instanceof Unreachable) || error.cause === "refused") throw error;
      lost = error;
    }
  }
}

function refusalOf(error: HttpError): Refusal {
  const { code, message, details } = reasonOf(error);
  if (error.status === 429) return new Refusal("busy", QUEUE_FULL);
  if (code === "missing_asset")
    return new Refusal(
      "not_found",
      "Nothing was queued: the server no longer has an uploaded file. Give the file again.",
    );
  return code === "invalid_workflow" ? rejectionOf({ error: message, node_errors: details?.node_errors }) : error;
}
