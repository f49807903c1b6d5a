// Writes stored.json by using the executable of version 0.1.0 as a person would. It needs python3 and uv:
//   EASEL_BINARY=<that executable> bun test ./test/released/record.ts --timeout 120000
import { expect, test } from "bun:test";
import { isUtf8 } from "node:buffer";
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HF, HF_PATH, host, published, safetensors } from "../provision/hub.ts";
import { command, mockComfy, scratchEnv } from "../support/easel.ts";
import { filesIn, localInstall, run } from "../support/install.ts";
import { API_KEY, INSTALL, PAID, PARTNER_KEY, placeholders, SERVER } from "./fixture.ts";

const SMALL = { width: 16, height: 16, steps: 1 };
const MODIFIED = 1_790_000_000;

test("record", async () => {
  const local = await localInstall(INSTALL);
  const mock = await mockComfy({ ...SERVER, root: local.root });
  const hub = await host({ [`${HF_PATH}/m.safetensors`]: published(safetensors(100)) });
  const env = scratchEnv(undefined, { HF_ENDPOINT: hub.url });
  const [home, portrait] = [env.HOME, join(env.MCP_WORKSPACE_DIR, "portrait.json")];
  const call = async (tool, args, more) => {
    const { stdout } = await command(["call", tool, JSON.stringify(args), "--json"], { ...env, ...more });
    const data = JSON.parse(stdout);
    const confirm = /confirm: "(\w+)"/.exec(data.error)?.[1];
    if (confirm && !args.confirm) return call(tool, { ...args, confirm }, more);
    expect(data.error).toBeUndefined();
    return data;
  };

  for (const folder of [join(home, "Мои фото"), join(local.root, "models")]) mkdirSync(folder);
  const flags = {
    "--url": mock.url,
    "--root": local.root,
    "--api-header": "X-Gate",
    "--upload-root": join(home, "Мои фото"),
    "--tools": "core,edit,provision,install",
    "--max-spend": "0.1",
    "--allow-install": "true",
    "--set": "COMFYUI_DEFAULT_WORKFLOW=server:text-to-image",
  };
  const stdin = `COMFY_API_KEY='${API_KEY}'\nCOMFY_PARTNER_API_KEY=${PARTNER_KEY}\n`;
  expect(
    await command(["configure", "--yes", "--stdin", ...Object.entries(flags).flat()], env, { stdin }),
  ).toMatchObject({ code: 0 });

  const ids = {};
  ids.run = (
    await call("workflow_run", { overrides: { ...SMALL, positive_prompt: "a red fox", seed: "18446744073709551615" } })
  ).prompt_id;
  ids.sweep = (await call("workflow_run", { overrides: SMALL, sweep: { seed: [1, 2] } })).prompt_id;
  ids.download = (await call("download_model", { url: `${HF}/m.safetensors`, folder: "loras" })).id;
  // Its picture is large, and only its price matters.
  await call("workflow_run", { ...PAID, overrides: { seed: 1 } }, { COMFYUI_DISABLE_WORKSPACE_SAVE: "true" });
  // Nobody waits for this one, so its files are not fetched.
  ids.openSweep = (await call("workflow_run", { overrides: SMALL, sweep: { seed: [3, 4] }, await: false })).prompt_id;
  const queued = mock.submitted.slice(-2).map(({ prompt_id, prompt }) => ({ prompt_id, prompt }));

  // Each text from the first to the last edit.
  const versions = { file: [], server: [] };
  await call("save_workflow", { output_file_name: "portrait.json", format: "api" });
  await call("save_workflow", { output_file_name: "server:mine" });
  const note = () => {
    versions.file.push(readFileSync(portrait, "utf8"));
    versions.server.push(mock.userData.text("workflows/mine.json"));
  };
  note();
  for (const steps of [5, 6]) {
    const operations = [{ op: "set", values: { steps } }];
    await call("edit_workflow", { workflow_ref: "portrait.json", operations });
    await call("edit_workflow", { workflow_ref: "server:mine", operations, overwrite: true });
    note();
  }
  utimesSync(portrait, MODIFIED, MODIFIED);
  await call("discover_workflows", {});

  const { HOME, USERPROFILE, COMFYUI_CONFIG_DIR, COMFYUI_STATE_DIR, MCP_WORKSPACE_DIR, ...installing } = local.env;
  await call("manage_extension", { action: "install", id: "kit", version: "1.0.0" }, installing);
  ids.checkpoint = (await call("env_checkpoint", { action: "create", label: "good" }, installing)).checkpoint;
  const update = await call("manage_extension", { action: "update", id: "kit" }, installing);
  Object.assign(ids, { update: update.id, beforeUpdate: update.checkpoint });

  const python = await run(local.python, "-c", "import platform; print(platform.python_version())");
  const blank = (text) =>
    Object.entries(placeholders({ home, url: mock.url, root: local.root, python }))
      .reduce((result, [name, value]) => result.replaceAll(value, name), text)
      .replaceAll(hub.url, "https://huggingface.co")
      .replace(/"beat":\d+/, '"beat":{{now}}');
  const files = {};
  for (const folder of [env.COMFYUI_CONFIG_DIR, env.COMFYUI_STATE_DIR, env.MCP_WORKSPACE_DIR, local.nodes]) {
    for (const [name, content] of Object.entries(filesIn(folder))) {
      const [path, bytes] = [join(folder, name), Buffer.from(content, "latin1")];
      const file = isUtf8(bytes) ? { text: blank(bytes.toString()) } : { base64: bytes.toString("base64") };
      files[blank(path)] = path === portrait ? { ...file, modified: MODIFIED } : file;
    }
  }
  writeFileSync(join(import.meta.dir, "stored.json"), JSON.stringify({ ids, queued, versions, files }, null, 2));
});
