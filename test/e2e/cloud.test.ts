// Comfy Cloud as the server. Only the mock's version of its dialect is tested, never the service.

import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { paint } from "../../src/mock/media/paint.ts";
import { encodePng } from "../../src/mock/media/png.ts";
import { connect, mockComfy, scratchEnv } from "../support/easel.ts";
import { until } from "../support/until.ts";

const KEY = "comfyui-cloud-key-0123456789";
const RUN = { workflow_ref: "server:workflows/text-to-image.json", overrides: { seed: 9, width: 64, height: 64 } };

async function cloud(faults = {}, key = KEY) {
  const mock = await mockComfy({ cloud: { apiKey: KEY }, faults });
  const env = scratchEnv(mock.url, { COMFYUI_CLOUD: "true", COMFY_API_KEY: key });
  return { mock, env, ...(await connect(env)) };
}

test.each(["normal", "refused"])("with a %s socket a run is saved, and storage never sees the key", async (socket) => {
  const { mock, env, call } = await cloud({ socket });
  const { text, images } = await call("workflow_run", RUN);
  const [id] = mock.queue.history.keys();
  expect(text).toContain(id);
  expect(images).toHaveLength(1);
  expect(mock.submitted.map(({ prompt }) => prompt[3].inputs.seed)).toEqual([9]);
  const [name] = mock.files.output.list();
  expect(readFileSync(join(env.MCP_WORKSPACE_DIR, "comfyui", id, name))).toEqual(mock.files.output.read(name));
  expect(mock.storage.requests).not.toEqual([]);
  expect(JSON.stringify([mock.storage.requests, mock.submitted, text])).not.toContain(KEY);
});

test("a picture from the workspace runs under the name that Cloud gave it", async () => {
  const { mock, env, call } = await cloud();
  const picture = encodePng([paint("a fox", "1", 64, 64)]);
  writeFileSync(join(env.MCP_WORKSPACE_DIR, "fox.png"), picture);
  const reply = await call("workflow_run", {
    workflow_ref: "server:workflows/image-to-image.json",
    overrides: { image: "fox.png" },
  });
  expect(reply.text).toStartWith("Done");
  const loader = Object.values(mock.submitted[0].prompt).find(({ class_type }) => class_type === "LoadImage");
  expect(mock.files.input.read(loader.inputs.image)).toEqual(picture);
});

test("a past job runs again with its own seed", async () => {
  const { mock, call } = await cloud();
  await call("workflow_run", RUN);
  await call("workflow_run", { workflow_ref: `run:${[...mock.queue.history.keys()][0]}`, overrides: { steps: 3 } });
  expect(mock.submitted[1].prompt[3].inputs).toMatchObject({ seed: 9, steps: 3 });
});

test("a job is cancelled by its id, since Cloud's interrupt would stop whichever is running", async () => {
  const { mock, call } = await cloud({ hold: true });
  await call("workflow_run", { ...RUN, await: false });
  const running = await until(() => mock.queue.running);
  await call("workflow_run", { ...RUN, set: ["steps=2"], await: false });
  await call("interrupt_workflow", { prompt_id: mock.queue.pending[0].id });
  expect(mock.queue.pending).toEqual([]);
  mock.faults.hold = false;
  expect((await call("wait_for_workflow", { prompt_id: running.id })).images).toHaveLength(1);
});

test("a failing node is named", async () => {
  const { call } = await cloud({ failNode: { node: "KSampler", message: "No room" } });
  const { text, isError } = await call("workflow_run", RUN);
  expect([isError, text]).toEqual([true, expect.stringMatching(/KSampler.*No room/s)]);
});

test.each([
  [402, "insufficient_credits", "Insufficient credits"],
  [403, "PARTNER_NODE_DISABLED", "This provider is blocked"],
  [429, "PAYMENT_REQUIRED", "A subscription is needed"],
])("a %d is passed on, and not tried again", async (reply, type, message) => {
  const { mock, call } = await cloud({
    http: [{ path: "/prompt", times: 1, reply, body: { error: { type, message } } }],
  });
  const { text, isError } = await call("workflow_run", RUN);
  expect([isError, text, mock.submitted]).toEqual([true, expect.stringContaining(message), []]);
});

test("a lost reply is not answered by paying for a second job", async () => {
  const { mock, call } = await cloud({ http: [{ path: "/prompt", times: 1, reply: "drop", processed: true }] });
  expect((await call("workflow_run", RUN)).text).toContain("may have been queued");
  expect(mock.submitted).toHaveLength(1);
});

test("a wrong key is named as the cause, and not repeated", async () => {
  const { text } = await (await cloud({}, "a-wrong-key-0123456789")).call("workflow_run", RUN);
  expect(text).toContain("COMFY_API_KEY");
  expect(text).not.toContain("a-wrong-key");
});

test.each([
  ["status", {}, "Comfy Cloud"],
  ["list_models", {}, "v1-5-pruned-emaonly-fp16.safetensors"],
  ["inspect_node", { node_class: "KSampler" }, "sampler_name"],
  ["logs", {}, "Starting server"],
])("%s works with Cloud's routes", async (tool, args, shown) => {
  const { text, isError } = await (await cloud()).call(tool, args);
  expect([isError, text]).toEqual([undefined, expect.stringContaining(shown)]);
});

test("an upload that Cloud finds too large is answered with Cloud's own limits", async () => {
  const { env, call } = await cloud({ http: [{ path: "/upload/image", reply: 413 }] });
  writeFileSync(join(env.MCP_WORKSPACE_DIR, "fox.png"), encodePng([paint("a fox", "1", 64, 64)]));
  expect((await call("upload_image", { file_path: "fox.png" })).text).toContain("50 MB and 64 megapixels");
});
