// environment's task: what an install would change, without going on to it.
import { lines } from "../../base/text.ts";
import { planRequirements } from "../../features/install/environment.ts";
import { readForChange } from "../../features/install/local.ts";
import type { NodePackRequest } from "../../features/install/node-pack/steps.ts";
import { draftInstall, type InstallPlan } from "../../features/install/plan.ts";
import type { PackagePlan } from "../../features/install/python/plan.ts";
import { describeInstallPlan, describePackagePlan } from "../wording/install.ts";
import { defineTask } from "./tasks.ts";

export default defineTask<{ requirements: string[] } | NodePackRequest, PackagePlan | InstallPlan>({
  name: "plan_packages",
  tool: "environment",
  idArgument: "task",
  async perform(request, context) {
    if ("requirements" in request) return planRequirements(request.requirements, context);
    return draftInstall(await readForChange(context), [request], context);
  },
  word(plan) {
    const [packages, text] =
      "steps" in plan ? [plan.packages, describeInstallPlan(plan)] : [plan, describePackagePlan(plan)];
    return { text: lines(`Verdict: ${packages.verdict}. Nothing was changed.`, text), data: packages };
  },
});
