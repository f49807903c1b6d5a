import { AGREES, DECLINES, snapshots, tokenIn } from "../support/replies.ts";
import { node, once, SEED, saved, setup } from "./setup.ts";

const PAID = { workflow_ref: "template:default/api_dall_e_3", overrides: SEED, max_images: 0 };
const budget = (dollars) => ({ COMFY_PARTNER_API_KEY: "partner-key-0123456789", COMFYUI_MAX_SPEND_USD: `${dollars}` });

snapshots({
  "the price": () => once("workflow_run", { ...PAID, dry_run: true }),
  "nobody can be asked": () => once("workflow_run", PAID),
  agreed: () => once("workflow_run", PAID, { env: budget(0), caller: AGREES }),
  declined: () => once("workflow_run", PAID, { env: budget(0), caller: DECLINES }),
  "a token, its use, and the day's limit": async () => {
    const { call } = await setup({ env: budget(0.05) });
    const plan = await call("workflow_run", PAID);
    return [plan, await call("workflow_run", { ...PAID, confirm: tokenIn(plan) }), await call("workflow_run", PAID)];
  },
  "a wrong token": () => once("workflow_run", { ...PAID, confirm: "0123456789ab" }, { env: budget(1) }),
  "a sweep's plan": () => once("workflow_run", { ...PAID, sweep: { quality: ["standard", "hd"] } }, { env: budget(1) }),
  "a node that may be paid": async () => {
    const { mock, runGraph } = await setup({ env: budget(1) });
    mock.nodes.add("Hosted", { input: { required: { api_key: ["STRING"] } }, output: ["IMAGE"] });
    return runGraph({ 1: node("Hosted", { api_key: "" }), 2: saved("1") });
  },
});
