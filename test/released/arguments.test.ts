// The calls in the docs of version 0.1.0 keep working. documented.json holds the names in its reference.
import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { HF, HF_PATH, published, safetensors, site } from "../provision/hub.ts";
import { SMALL, setup, TEXT_TO_IMAGE } from "../runs/setup.ts";
import { describeInstallers, localInstall, published as nodePack } from "../support/install.ts";
import { scriptedTab, withBridge } from "../support/plugins.ts";
import { AGREES } from "../support/replies.ts";
import { until } from "../support/until.ts";
import documented from "./documented.json" with { type: "json" };

/** A value of each documented type, or for each argument whose type allows less. */
const SAMPLES = {
  string: "a",
  integer: 1,
  number: 1,
  boolean: true,
  object: { a: [1] },
  "list of string": ["a=1"],
  "list of number": [1, 1],
  "list of object": [{ op: "undo" }],
  crop: [0, 0, 1, 1],
  sha256: "0".repeat(64),
};

/** One set of arguments for each value of each documented argument. */
function callsOf(types) {
  const valuesOf = (name, type) => (Array.isArray(type) ? type : [SAMPLES[name] ?? SAMPLES[type]]);
  const first = Object.entries(types).filter(([name]) => !name.includes("[]"));
  const all = Object.fromEntries(first.map(([name, type]) => [name, valuesOf(name, type)[0]]));
  const varied = Object.entries(types).flatMap(([name, type]) => {
    const [list, field] = name.split("[].");
    return valuesOf(name, type).map((value) => ({ ...all, [list]: field ? [{ op: "set", [field]: value }] : value }));
  });
  return [all, ...varied];
}

// A call's faults are reported together, and before anything is done. So with a stray argument no call has an effect,
// and the reply names a documented argument as a fault exactly if that one is no longer taken.
describe("every documented argument is taken", () => {
  const faultsOf = async ({ call }, tool, args) =>
    (await call(`comfyui_${tool}`, { ...args, stray: 1 })).text.split("\n");

  test.each(Object.entries(documented.tools))("by %s", async (tool, types) => {
    const product = await setup();
    for (const args of callsOf(types)) {
      expect({ args, faults: await faultsOf(product, tool, args) }).toEqual({
        args,
        faults: [expect.stringContaining('"stray"')],
      });
    }
  });

  test.each([
    ["a name", "discover_workflows", { gone: 1 }],
    ["a type", "discover_workflows", { limit: "many" }],
    ["a choice", "discover_workflows", { source: "gone" }],
    ["an operation's field", "edit_workflow", { workflow_ref: "a", operations: [{ op: "set", gone: 1 }] }],
  ])("and %s that is not would be noticed", async (_, tool, args) => {
    expect((await faultsOf(await setup(), tool, args)).length).toBeGreaterThan(1);
  });
});

test.each(["workflow_id", "workflow_file_path"])("%s stands for workflow_ref", async (name) => {
  const { call, mock } = await setup();
  await call("workflow_run", { [name]: TEXT_TO_IMAGE, overrides: SMALL });
  expect(mock.submitted).toHaveLength(1);
});

describe("long work is taken up again", () => {
  const BYTES = safetensors(2000);
  const LINK = `${HF}/m.safetensors`;
  const DOWNLOADS = [
    ["download_model", { url: LINK, folder: "loras" }],
    ["apply_manifest", { manifest: `models:\n  - url: ${LINK}\n    folder: loras\n` }],
  ];

  async function stalled(tool, args) {
    const product = await site(
      { [`${HF_PATH}/m.safetensors`]: published(BYTES, { holdAt: [100] }) },
      {},
      { caller: AGREES },
    );
    const { id } = (await product.call(tool, { ...args, timeout: 0 })).data;
    await until(() => product.hub.transfers().length);
    return { ...product, id };
  }

  test.each(DOWNLOADS)("by id in %s", async (tool, args) => {
    const { call, hub, id, model } = await stalled(tool, args);
    hub.hangUp();
    await call(tool, { id });
    expect(readFileSync(model("loras/m.safetensors"))).toEqual(BYTES);
  });

  test.each(DOWNLOADS)("and stopped by id and cancel in %s", async (tool, args) => {
    const { call, id, onDisk } = await stalled(tool, args);
    expect((await call(tool, { id, cancel: true })).data.state).toBe("cancelled");
    expect(onDisk()).not.toContain("m.safetensors");
  });

  test("by prompt_id", async () => {
    const { call, run, mock } = await setup({ mock: { faults: { hold: true } } });
    const start = async (seed) => ({ prompt_id: (await run({ seed }, { await: false })).data.prompt_id });
    const [kept, dropped] = [await start(1), await start(2)];
    await call("interrupt_workflow", dropped);
    mock.faults.hold = false;
    const [{ path, filename }] = (await call("wait_for_workflow", kept)).data.image_refs;
    await mock.queue.idle();
    expect([...mock.queue.history.keys()]).toEqual([kept.prompt_id]);
    expect(readFileSync(path)).toEqual(mock.files.output.read(filename));
    expect((await call("show_output", kept)).images).toHaveLength(1);
    await call("upload_image", { ...kept, filename });
    expect(Buffer.from(mock.files.input.read(filename))).toEqual(readFileSync(path));
  });

  test("by question_id", async () => {
    const { call, mock } = await withBridge();
    const answers = new Map();
    await scriptedTab(mock, {
      ask: ({ id }) => answers.set(id, { state: "waiting" }) && { hidden: false },
      answer: ({ id }) => answers.get(id) ?? { state: "unknown" },
    });
    const { question_id } = (await call("ask_user", { question: "Keep it?", yes_no: true, timeout: 0 })).data;
    for (const id of answers.keys()) answers.set(id, { state: "answered", answer: "Yes" });
    expect((await call("ask_user", { question_id })).data).toMatchObject({ state: "answered", answer: "Yes" });
  });

  describeInstallers("by task", () => {
    test("in manage_extension, env_checkpoint and environment", async () => {
      const { call } = await localInstall({ packs: [nodePack("kit", { "1.0.0": {} })] });
      const followed = async (tool, args) => {
        const { data } = await call(tool, args);
        expect([data.id, (await call(tool, { task: data.id })).data]).toEqual([expect.any(String), data]);
        return data;
      };
      await followed("environment", { action: "plan", id: "kit" });
      const { checkpoint } = await followed("manage_extension", { action: "install", id: "kit" });
      await followed("env_checkpoint", { action: "restore", id: checkpoint });
    });
  });
});

test("the examples of editing and sweeping do what they said", async () => {
  const { call, mock, put, workspace } = await setup();
  const workflow_ref = "portrait.json";
  put(workflow_ref, mock.userData.text("workflows/text-to-image.json"));
  await call("insert_node", { workflow_ref, node_class: "LoraLoader", values: { lora_name: "ink.safetensors" } });
  const operations = [
    { op: "add", node_class: "PreviewImage", as: "peek" },
    { op: "connect", source: "decoder", target: "peek" },
    { op: "set", group: "Prompts", color: "red" },
  ];
  await call("edit_workflow", { workflow_ref, operations });
  const { nodes } = JSON.parse(readFileSync(join(workspace, workflow_ref), "utf8"));
  expect(nodes.map(({ type }) => type)).toContainValues(["LoraLoader", "PreviewImage"]);
  await call("workflow_run", { workflow_ref: "portrait", overrides: SMALL, sweep: { seed: [1, 2, 3], cfg: [4, 7] } });
  const sent = mock.submitted.map(({ prompt }) => `${prompt[3].inputs.seed}/${prompt[3].inputs.cfg}`);
  expect(sent.sort()).toEqual(["1/4", "1/7", "2/4", "2/7", "3/4", "3/7"]);
});
