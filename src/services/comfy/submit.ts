// Queueing a prompt exactly once.

import { sleep } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import { HttpError, Unreachable } from "../../base/net/errors.ts";
import { linkedNodes } from "../../workflow/validate/graph.ts";
import type { Comfy } from "./index.ts";
import { type Accepted, acceptedOf, refusalOf, type Submission, Unconfirmed, type Verdict } from "./verdict.ts";

const LOOKUP_DELAYS_MS = [250, 500, 1000, 2000];

export async function submit(comfy: Comfy, submission: Submission): Promise<Accepted> {
  const { id = crypto.randomUUID(), prompt, workflow, partnerKey, isCore, wantsPreviews } = submission;
  if (comfy.server.dialect === "v2")
    return own(comfy, await (await import("./v2/submit.ts")).submit(comfy.http, { ...submission, id }));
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
  const live = comfy.tracker.of(id);
  live.lastNodes = new Set(Object.keys(prompt).filter((node) => !feeding.has(node)));
  if (isCore && comfy.server.dialect === "comfyui") Object.assign(live, { isCore, corePrompt: prompt });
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
  comfy.tracker.of(accepted.id).ours = true;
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
