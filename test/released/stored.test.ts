// What a user stored with version 0.1.0 opens, whole. If a test here fails, write a migration: stored.json is history.
import { describe, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { solid } from "../runs/setup.ts";
import { describeInstallers, filesIn, localInstall, run, TORCH } from "../support/install.ts";
import { AGREES, tokenIn } from "../support/replies.ts";
import { INSTALL, PAID, PARTNER_KEY, SERVER, tint } from "./fixture.ts";
import { ids, output, queued, runsOf, upgraded, versions } from "./upgraded.ts";

const SMALL = { width: 16, height: 16, steps: 1 };
const PICTURE = "ComfyUI_00001_.png";

/** The data of a reply that must not be an error. */
function dataOf({ isError, text, data }) {
  if (isError) throw new Error(text);
  return data;
}

describe("settings.env", () => {
  test("gives the address, its key and header, and the default workflow", async () => {
    const { call, mock } = await upgraded();
    dataOf(await call("workflow_run", { overrides: SMALL }));
    expect(mock.submitted).toMatchObject([{ prompt: { 5: { inputs: { width: 16 } } } }]);
  });

  test("gives the upload folder and the choice of tools", async () => {
    const { call, mock, env } = await upgraded();
    const file_path = join(env.HOME, "Мои фото", "cat.png");
    writeFileSync(file_path, solid([1, 2, 3]));
    dataOf(await call("upload_image", { file_path }));
    expect(Buffer.from(mock.files.input.read("cat.png"))).toEqual(readFileSync(file_path));
    expect((await call("canvas", { action: "tabs" })).text).toContain("switched off");
  });
});

test("the day's spending still counts: with $0.04 of $0.10 spent, tokens buy one more picture and not two", async () => {
  const { call, mock } = await upgraded();
  for (const seed of [2, 3]) {
    const args = { ...PAID, overrides: { seed } };
    await call("workflow_run", { ...args, confirm: tokenIn(await call("workflow_run", args)) });
  }
  expect(mock.submitted.map(({ extra_data }) => extra_data.api_key_comfy_org)).toEqual([PARTNER_KEY]);
});

describe("undo", () => {
  const UNDO = { operations: [{ op: "undo" }] };

  test("gives back each earlier file, also from under a new edit", async () => {
    const { call, workspace } = await upgraded();
    const file = { workflow_ref: "portrait.json" };
    dataOf(await call("edit_workflow", { ...file, operations: [{ op: "set", values: { steps: 9 } }] }));
    for (const earlier of versions.file.toReversed()) {
      dataOf(await call("edit_workflow", { ...file, ...UNDO }));
      expect(readFileSync(join(workspace, "portrait.json"), "utf8")).toBe(earlier);
    }
  });

  test("gives back each earlier workflow on the server", async () => {
    const { call, mock } = await upgraded();
    for (const earlier of versions.server.slice(0, -1).reverse()) {
      dataOf(await call("edit_workflow", { workflow_ref: "server:mine", overwrite: true, ...UNDO }));
      expect(mock.userData.text("workflows/mine.json")).toBe(earlier);
    }
  });
});

describe("a sweep", () => {
  /** The sweep that nobody had waited for is still in ComfyUI's queue. */
  async function withOpenSweep() {
    const product = await upgraded();
    product.mock.faults.hold = true;
    for (const job of queued) {
      await fetch(`${product.mock.url}/prompt`, {
        method: "POST",
        headers: SERVER.requireHeaders,
        body: JSON.stringify(job),
      });
    }
    return product;
  }

  test("that had ended is waited for and shown, from its saved files", async () => {
    const { call } = await upgraded();
    const { runs } = dataOf(await call("wait_for_workflow", { prompt_id: ids.sweep }));
    expect(runs).toMatchObject(runsOf(ids.sweep).map((prompt_id, n) => ({ prompt_id, values: { seed: n + 1 } })));
    expect(runs.map(({ image_refs }) => readFileSync(image_refs[0].path))).toEqual([
      output("ComfyUI_00002_.png"),
      output("ComfyUI_00003_.png"),
    ]);
    expect((await call("show_output", { prompt_id: ids.sweep })).images).toHaveLength(1);
  });

  test("that was still running is waited for, and its files are fetched", async () => {
    const { call, mock } = await withOpenSweep();
    mock.faults.hold = false;
    const { runs } = dataOf(await call("wait_for_workflow", { prompt_id: ids.openSweep }));
    expect(runs.map(({ prompt_id }) => prompt_id)).toEqual(runsOf(ids.openSweep));
    for (const {
      image_refs: [{ path, filename }],
    } of runs)
      expect(readFileSync(path)).toEqual(mock.files.output.read(filename));
  });

  test("that was still running is cancelled", async () => {
    const { call, mock } = await withOpenSweep();
    dataOf(await call("interrupt_workflow", { prompt_id: ids.openSweep }));
    await mock.queue.idle();
    expect(mock.files.output.list()).toEqual([]);
  });
});

describe("an output folder", () => {
  test("is found by wait_for_workflow and show_output", async () => {
    const { call, workspace } = await upgraded();
    const { image_refs } = dataOf(await call("wait_for_workflow", { prompt_id: ids.run }));
    expect(image_refs).toMatchObject([{ path: join(workspace, "comfyui", ids.run, PICTURE) }]);
    for (const more of [{}, { filename: PICTURE }]) {
      expect((await call("show_output", { prompt_id: ids.run, ...more })).images).toHaveLength(1);
    }
  });

  test("runs again as run:<id>, with its prompt and its seed", async () => {
    const { call, mock } = await upgraded();
    dataOf(await call("workflow_run", { workflow_ref: `run:${ids.run}` }));
    const { prompt } = mock.submitted[0];
    expect([prompt[6].inputs.text, prompt[3].inputs.seed]).toEqual(["a red fox", 18446744073709551615n]);
  });

  test("feeds another run as run:<id>", async () => {
    const { call, mock } = await upgraded();
    const overrides = { image: `run:${ids.run}`, steps: 1 };
    dataOf(await call("workflow_run", { workflow_ref: "server:image-to-image", overrides }));
    const { inputs } = Object.values(mock.submitted[0].prompt).find(({ class_type }) => class_type === "LoadImage");
    expect(Buffer.from(mock.files.input.read(inputs.image))).toEqual(output(PICTURE));
  });

  test("keeps its bytes, although ComfyUI gives the same names to new files", async () => {
    const { call, workspace } = await upgraded();
    const before = filesIn(join(workspace, "comfyui"));
    dataOf(await call("workflow_run", { overrides: SMALL }));
    for (const prompt_id of [ids.run, ...runsOf(ids.sweep)]) dataOf(await call("wait_for_workflow", { prompt_id }));
    expect(filesIn(join(workspace, "comfyui"))).toMatchObject(before);
  });
});

test("a finished download and a finished update give their results by their ids", async () => {
  const { call } = await upgraded();
  expect(dataOf(await call("download_model", { id: ids.download }))).toMatchObject({
    folder: "loras",
    filename: "m.safetensors",
  });
  expect(dataOf(await call("manage_extension", { task: ids.update }))).toMatchObject({ checkpoint: ids.beforeUpdate });
});

test("a search over the stored digests finds each workflow as what it is", async () => {
  const { call, workspace } = await upgraded();
  for (const [source, ref] of [
    ["local", join(workspace, "portrait.json")],
    ["server", "server:workflows/mine.json"],
  ]) {
    expect((await call("discover_workflows", { source, query: "text to image" })).text).toContain(
      `${ref}: text to image`,
    );
  }
});

describeInstallers("a checkpoint", () => {
  /** The install as the update left it. The Registry no longer has the node pack, so only the kept files can restore it. */
  async function updated(caller) {
    const local = await localInstall({ wheels: INSTALL.wheels, installed: [TORCH, tint("2.0")] });
    const python = await run(local.python, "-c", "import platform; print(platform.python_version())");
    const { call } = await upgraded({ root: local.root, python, env: local.env, caller: { oneShot: true, ...caller } });
    return { ...local, act: (action, more) => call("env_checkpoint", { action, ...more }) };
  }

  test("is listed, and compared with the install", async () => {
    const { act, versionOf } = await updated();
    expect(dataOf(await act("list")).checkpoints).toMatchObject([
      { id: ids.beforeUpdate, automatic: true },
      { id: ids.checkpoint, automatic: false, label: "good" },
      { automatic: true },
    ]);
    const { text } = await act("restore", { id: "good" });
    expect(text).toMatch(/kit.*1\.0\.0/);
    expect(text).toMatch(/tint 2\.0.*1\.0/);
    expect(await versionOf("tint")).toBe("2.0");
  });

  test("is restored", async () => {
    const { act, nodes, versionOf } = await updated(AGREES);
    dataOf(await act("restore", { id: ids.checkpoint }));
    expect([readFileSync(join(nodes, "kit/__init__.py"), "utf8"), await versionOf("tint")]).toEqual([
      "# 1.0.0\n",
      "1.0",
    ]);
  });
});
