import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ledger } from "../../src/services/store/ledger.ts";
import { until } from "../support/until.ts";
import { colourImage, node, SMALL, saved, setup, TEXT_TO_IMAGE } from "./setup.ts";

const HELD = { mock: { faults: { hold: true } } };
const endOf = (mock, id) => mock.queue.history.get(id)?.status.messages.at(-1)[0];

test("a wait that runs out gives the id, and a second wait, in another process, gets the files", async () => {
  const { run, mock, another } = await setup(HELD);
  const first = await run({}, { timeout: 0.3 });
  const { prompt_id } = mock.submitted[0];
  expect(first.isError).toBeFalsy();
  expect(first.text).toMatch(new RegExp(`${prompt_id} is (running|queued)`));
  mock.faults.hold = false;
  const second = await (await another()).call("wait_for_workflow", { prompt_id });
  expect(readFileSync(second.data.image_refs[0].path)).toEqual(mock.files.output.read("ComfyUI_00001_.png"));
  expect(mock.submitted).toHaveLength(1);
});

test.each(["silent", "refused"])("history ends the wait when the socket is %s", async (socket) => {
  const { run } = await setup({ mock: { faults: { socket, stepMs: 20 } } });
  expect((await run()).data).toMatchObject({ status: "succeeded", image_refs: [{ filename: "ComfyUI_00001_.png" }] });
});

test("a job is not lost while its history is still being written", async () => {
  const { run } = await setup({ mock: { faults: { historyLagMs: 250 } } });
  expect((await run()).data.image_refs).toHaveLength(1);
});

test("steps are reported as progress", async () => {
  const { run, progress } = await setup({ mock: { faults: { stepMs: 15 } } });
  await run({ steps: 4 });
  expect(progress).toContainEqual({ message: expect.stringContaining("step 2/4"), fraction: 0.5 });
});

test("two processes use different client ids", async () => {
  const { run, another, mock } = await setup();
  await Promise.all([run(), (await another()).call("workflow_run", { workflow_ref: TEXT_TO_IMAGE, overrides: SMALL })]);
  expect(new Set(mock.submitted.map(({ client_id }) => client_id).filter(Boolean)).size).toBe(2);
});

test("a lost reply to the submit queues one job, not two", async () => {
  const http = [{ path: "/prompt", method: "POST", times: 1, processed: true, reply: "drop" }];
  const { run, mock } = await setup({ mock: { faults: { http } } });
  expect((await run()).data.status).toBe("succeeded");
  expect(mock.submitted).toHaveLength(1);
});

test("a job whose reply was lost in a restart is not sent again, since it may have run", async () => {
  const http = [{ path: "/prompt", method: "POST", times: 1, processed: true, reply: "drop" }];
  const { run, mock } = await setup({ mock: { faults: { http } } });
  const reply = run();
  await until(() => mock.submitted.length);
  mock.restart();
  mock.faults.http.push({ path: /history/, times: 3, reply: 502 });
  expect((await reply).text).toContain("may have been queued");
  expect(mock.submitted).toHaveLength(1);
});

test.each([500, 502])("the id is given even when history answers %d", async (reply) => {
  const { run, mock } = await setup({ mock: { faults: { http: [{ path: /history/, reply }] } } });
  const { text } = await run({}, { timeout: 0.2 });
  expect(text).toContain(mock.submitted[0].prompt_id);
});

test("a job that a restart swallowed ends the wait", async () => {
  const { run, mock } = await setup(HELD);
  const waiting = run();
  await until(() => mock.queue.running);
  mock.restart();
  expect(await waiting).toMatchObject({ isError: true, text: expect.stringContaining("restart") });
});

test("a server that restarts between a job's end and its download still gives the file, to a later wait too", async () => {
  const { run, mock, another, context } = await setup({
    mock: { faults: { http: [{ path: "/view", times: 7, reply: 502 }] } },
  });
  const reply = run();
  await until(() => new Ledger(context).recent(context.comfy.server.key, 1)[0]?.endedAt);
  mock.restart();
  const { prompt_id, image_refs } = (await reply).data;
  expect(readFileSync(image_refs[0].path)).toEqual(mock.files.output.read("ComfyUI_00001_.png"));
  const later = await (await another()).call("wait_for_workflow", { prompt_id });
  expect([later.data.image_refs[0].path, later.images.length]).toEqual([image_refs[0].path, 1]);
});

// Only the server can tell that a file in a subfolder is absent.
const BAD_BRANCH = { 3: node("LoadImage", { image: "sub/absent.png" }), 4: saved("3") };

test("a branch that the server skips is named beside the result", async () => {
  const { runGraph } = await setup();
  const { text, data } = await runGraph({ 1: colourImage(0), 2: saved("1"), ...BAD_BRANCH });
  expect(data.image_refs).toHaveLength(1);
  expect(text).toMatch(/Skipped.*\nNode 3 \(LoadImage\), needed by output 4.*sub\/absent\.png/);
});

test("and to another process, when the one that queued it has gone", async () => {
  const { runGraph, another, context, mock } = await setup();
  const { promise: held, resolve: release } = Promise.withResolvers();
  mock.nodes.add("Held", { input: {}, output_node: true }, () => held.then(() => ({ ui: { text: ["a"] } })));
  const { prompt_id } = (await runGraph({ 1: node("Held", {}), ...BAD_BRANCH }, { await: false })).data;
  await context.close();
  release();
  const { text, data } = await (await another()).call("wait_for_workflow", { prompt_id });
  expect([data.status, text]).toEqual(["incomplete", expect.stringMatching(/^It ran, but .*\nSkipped.*\nNode 3/)]);
});

test("the server's refusal keeps node, input and reason", async () => {
  const { runGraph } = await setup();
  expect((await runGraph(BAD_BRANCH)).text).toMatch(/nothing was queued.*Node 3 .*image - Invalid image file/s);
});

test("a failure names its node and cause", async () => {
  const { run } = await setup({ mock: { faults: { failNode: { node: "KSampler", message: "out of memory" } } } });
  expect(await run()).toMatchObject({
    isError: true,
    text: expect.stringMatching(/node 3 \(KSampler\).*out of memory/),
  });
});

test.each(["0.33.0", "0.3.64"])("cancelling a waiting job spares the running one, on %s", async (version) => {
  const { run, call, mock } = await setup({ mock: { version, faults: { hold: true } } });
  const a = (await run({}, { await: false })).data.prompt_id;
  const b = (await run({}, { await: false })).data.prompt_id;
  expect((await call("interrupt_workflow", { prompt_id: b })).text).toContain("removed from the queue");
  mock.faults.hold = false;
  await mock.queue.idle();
  expect([endOf(mock, a), endOf(mock, b)]).toEqual(["execution_success", undefined]);
  expect((await call("interrupt_workflow", { prompt_id: a })).text).toContain("already ended");
});

test("a bare interrupt stops this user's job, and someone else's only by its id", async () => {
  const { run, another, mock } = await setup(HELD);
  const ids = [];
  for (const _ of [1, 2, 3]) ids.push((await run({}, { await: false })).data.prompt_id);
  await until(() => mock.queue.running);
  const stranger = await another({ COMFYUI_CONFIG_DIR: join(globalThis.scratchRoot, "stranger") });
  expect((await stranger.call("interrupt_workflow", { clear_queue: true })).isError).toBe(true);
  expect([mock.queue.running.interrupted, mock.queue.pending.length]).toEqual([undefined, 2]);

  await stranger.call("interrupt_workflow", { prompt_id: ids[0] });
  await until(() => mock.queue.running?.id === ids[1]);
  await (await another()).call("interrupt_workflow", { clear_queue: true });
  await mock.queue.idle();
  expect(ids.map((id) => endOf(mock, id))).toEqual(["execution_interrupted", "execution_interrupted", undefined]);
});

test("a wait in another process gives the step from the log, and not that of an earlier job", async () => {
  const { run, another, mock } = await setup(HELD);
  const { prompt_id } = (await run({}, { await: false })).data;
  await until(() => mock.queue.running);
  const { call } = await another();
  const standing = async () => (await call("wait_for_workflow", { prompt_id, timeout: 0 })).text;
  mock.log("\r 10%|█         | 2/20 [00:01<00:09,  2.00it/s]");
  mock.log("Prompt executed in 1.20 seconds");
  expect(await standing()).toContain("is running.");
  mock.log("\r 45%|████▌     | 9/20 [01:03<01:17,  7.00s/it]");
  await until(async () => (await standing()).includes("is running, step 9/20, about 77 s left in this node."));
});
