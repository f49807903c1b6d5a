import { HF, HF_PATH, published, safetensors, site } from "../provision/hub.ts";
import { withManager } from "../support/plugins.ts";
import { AGREES, DECLINES, snapshots, tokenIn } from "../support/replies.ts";
import { once, TEXT_TO_IMAGE, whileDown } from "./setup.ts";

const GLOWING = { workflow_ref: "server:glowing" };
const MANIFEST = { manifest: `models:\n  - url: ${HF}/m.safetensors\n    folder: loras\n` };
const apply = async (options, more) => (await withManager(options)).call("apply_manifest", { ...GLOWING, ...more });
const hosting = (more, caller) =>
  site({ [`${HF_PATH}/m.safetensors`]: published(safetensors(2000), more) }, {}, { caller });

snapshots({
  "nothing is missing": () => once("apply_manifest", { workflow_ref: TEXT_TO_IMAGE }),
  "a node pack: a dry run": () => apply({}, { dry_run: true }),
  "a node pack: nobody can be asked": () => apply(),
  "a node pack: declined": () => apply({ caller: DECLINES }),
  "a node pack: installed through Manager": () => apply({ caller: AGREES }),
  "a node pack: Manager refuses": () => apply({ caller: AGREES, manager: { strong: true } }),
  "a model: the plan, and its token": async () => {
    const { call } = await hosting();
    const plan = await call("apply_manifest", MANIFEST);
    return [plan, await call("apply_manifest", { ...MANIFEST, confirm: tokenIn(plan) })];
  },
  "a model: a dry run with COMFYUI_OFFLINE": async () =>
    (await site({}, { COMFYUI_OFFLINE: "true" })).call("apply_manifest", { ...MANIFEST, dry_run: true }),
  "a model: a dry run with a dead link": async () =>
    (await site({})).call("apply_manifest", { ...MANIFEST, dry_run: true }),
  "a dry run while ComfyUI is down": () => whileDown("apply_manifest", { ...MANIFEST, dry_run: true }),
  "a model: still running, and then cancelled": async () => {
    const { call } = await hosting({ holdAt: [0] }, AGREES);
    const running = await call("apply_manifest", { ...MANIFEST, timeout: 0 });
    return [running, await call("apply_manifest", { id: running.data.id, cancel: true })];
  },
  "a malformed manifest": () => once("apply_manifest", { manifest: "models:\n  - folder: 3\n" }),
  "nothing to apply": () => once("apply_manifest"),
});
