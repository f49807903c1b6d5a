import { HF, HF_PATH, published, safetensors, site } from "../provision/hub.ts";
import { snapshots } from "../support/replies.ts";
import { once } from "./setup.ts";

const BYTES = safetensors(2000);
const ARGS = { url: `${HF}/m.safetensors`, folder: "loras" };
const hosting = (route = published(BYTES)) => site({ [`${HF_PATH}/m.safetensors`]: route });
const download = async (more, route) => (await hosting(route)).call("download_model", { ...ARGS, ...more });

snapshots({
  "a dry run": () => download({ dry_run: true }),
  "done, and then present": async () => {
    const { call } = await hosting();
    return [await call("download_model", ARGS), await call("download_model", ARGS)];
  },
  "still running, and then cancelled": async () => {
    const { call } = await hosting(published(BYTES, { holdAt: [0] }));
    const running = await call("download_model", { ...ARGS, timeout: 0 });
    return [running, await call("download_model", { id: running.data.id, cancel: true })];
  },
  "a wrong hash": () => download({ sha256: "0".repeat(64) }, { bytes: BYTES }),
  "an absent file": () => download({}, { status: 404 }),
  "a gated file": () => download({}, published(BYTES, { token: "hf_needed" })),
  "a page in place of the file": () => download({}, { html: "<html>Log in</html>" }),
  "an unknown folder": () => download({ folder: "lorass" }),
  "an unknown id": () => once("download_model", { id: "task-01234567" }),
  "no link": () => once("download_model"),
});
