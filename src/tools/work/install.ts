// manage_extension's two tasks. Planning is one of its own, since pip can take longer than a client waits for a call.
import { lines } from "../../base/text.ts";
import { applyInstall } from "../../features/install/install.ts";
import type { NodePackRequest } from "../../features/install/node-pack/steps.ts";
import { type InstallPlan, planInstall } from "../../features/install/plan.ts";
import { propose } from "../../services/consent/proposal.ts";
import { describeInstallPlan, wordInstall } from "../wording/install.ts";
import { defineTask, startAgreedWork } from "./tasks.ts";

export function titleOf({ action, id, version }: NodePackRequest, root: string): string {
  return `${action} ${id}${version ? ` ${version}` : ""} in ${root}`;
}

export const installing = defineTask({
  name: "install",
  tool: "manage_extension",
  idArgument: "task",
  perform: applyInstall,
  word: wordInstall,
});

export const planningInstall = defineTask<NodePackRequest, InstallPlan>({
  name: "plan_install",
  tool: "manage_extension",
  idArgument: "task",
  isPlanning: true,
  perform: (request, context) => planInstall([{ ...request, allowsFlagged: true }], context),
  word(plan, context) {
    const text = describeInstallPlan(plan);
    if (plan.empty) return { text: lines(text, "Nothing to do."), data: { changed: false } };
    const title = plan.requests.map((request) => titleOf(request, plan.root)).join(", ");
    const isFlagged = plan.steps.some(({ release }) => release?.status === "flagged");
    return propose({
      risks: [{ kind: isFlagged ? "install_flagged" : "install" }],
      plan: text,
      subject: plan.subject,
      proceed: () => startAgreedWork(installing, { title, input: plan }, context),
    });
  },
});
