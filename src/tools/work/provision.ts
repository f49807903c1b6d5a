// The two tasks behind apply_manifest and install_deps: planning, which pip can make slow, and carrying the plan out.
import { Refusal } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { stringifyJson } from "../../base/json.ts";
import { lines } from "../../base/text.ts";
import { type Outcome, type Planned, planProvision, provision } from "../../features/provision/apply.ts";
import type { ProvisionRequest } from "../../features/provision/plan.ts";
import { type Subject, withoutEditor } from "../../features/provision/subject.ts";
import { type Proposed, propose } from "../../services/consent/proposal.ts";
import type { Context, Reply } from "../../services/context.ts";
import { followTask, idIfRunning, runTask, stopReusing } from "../../services/work/task.ts";
import { RESUMABLE } from "../wording/download.ts";
import { describePlan, wordDryRun, wordOutcome } from "../wording/provision.ts";
import { defineTask, replyTo, startAgreedWork } from "./tasks.ts";

const TOOL = "apply_manifest";

export const provisioning = defineTask({
  name: "provision",
  tool: TOOL,
  idArgument: "id",
  perform: provision,
  word(outcome, { comfy }) {
    // A worker has changed what the server offers.
    comfy.catalogue.forget();
    return wordOutcome(outcome);
  },
});

/** A workflow may hold keys, so it is not stored with the plan. The first call, made again, goes on to consent. */
export const planningProvision = defineTask({
  name: "plan_provision",
  tool: TOOL,
  idArgument: "id",
  isPlanning: true,
  perform: planProvision,
  awaitsRepeat: ({ state }) => state === "planned",
  word(result) {
    if (result.state !== "planned") return wordOutcome(result);
    const { text, data } = wordDryRun(result);
    return { text: lines(text, "Nothing was done yet. Repeat the first call to go on."), data };
  },
});

export interface ApplyOptions extends Omit<ProvisionRequest, "subject"> {
  dryRun?: boolean;
  timeout?: number;
}

export async function applyManifest(
  subject: Subject,
  options: ApplyOptions,
  context: Context,
): Promise<Proposed<Reply>> {
  const { dryRun, timeout, nodePacksOnly, includeInactive } = options;
  const request = { subject: withoutEditor(subject), nodePacksOnly, includeInactive };
  const title = `${subject.title} (${sha256(stringifyJson([request, context.comfy.server.key])).slice(0, 6)})`;
  const running = !dryRun && (await idIfRunning(TOOL, title, context));
  if (running) return replyTo(await followTask(running, context, timeout), context);

  const planning = await runTask(planningProvision, { title: `planning for ${title}`, input: request }, context);
  const { ending } = planning;
  if (ending?.state === "failed") throw new Refusal(ending.code, ending.error);
  if (ending?.state !== "done") return replyTo(planning, context);
  const result = ending.facts as Planned | Outcome;
  if (dryRun || result.state !== "planned") {
    await stopReusing(planning, context);
    return dryRun ? wordDryRun(result) : wordOutcome(result as Outcome);
  }
  return propose({
    risks: [{ kind: result.installer ? "install" : "download" }],
    plan: describePlan(result),
    subject: result.digest,
    proceed() {
      const task = { title, input: { ...request, digest: result.digest }, ifCancelled: RESUMABLE };
      return startAgreedWork(provisioning, task, context, timeout);
    },
  });
}
