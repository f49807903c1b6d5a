// What became of a run is known whatever ComfyUI has forgotten, and whoever asks.
import { afterEach, expect, setSystemTime, test } from "bun:test";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ledger } from "../../src/services/store/ledger.ts";
import { until } from "../support/until.ts";
import { addReporter, colourImage, IMAGE_TO_IMAGE, node, SMALL, saved, setup, solid, TEXT_TO_IMAGE } from "./setup.ts";

const HELD = { mock: { faults: { hold: true } } };
const RED = { 1: colourImage(0xff0000), 2: saved("1") };
const closed = ({ context }, ...ids) => until(() => ids.every((id) => !new Ledger(context).get(id).isOpen));
const useLast = ({ call }) =>
  call("workflow_run", { workflow_ref: IMAGE_TO_IMAGE, overrides: { image: "run:last", steps: 1 } });

afterEach(() => setSystemTime());

/** Saves a draft, and then fails if `n` is 2. */
function withDraft(mock) {
  mock.nodes.add(
    "Picky",
    { input: { required: { images: ["IMAGE"], n: ["INT"] } }, output: ["IMAGE"] },
    ({ inputs }) => {
      if (inputs.n === 2) throw new Error("not two");
    },
  );
  return { ...RED, 3: node("Picky", { images: ["1", 0], n: 2 }), 4: saved("3", "final") };
}

test.each(["normal", "refused"])(
  "files are fetched though nobody waits, and outlive a restart (socket %s)",
  async (socket) => {
    const product = await setup({ mock: { faults: { socket } } });
    const { runGraph, mock, another } = product;
    const { prompt_id } = (await runGraph(RED, { await: false })).data;
    await closed(product, prompt_id);
    const bytes = mock.files.output.read("out_00001_.png");
    mock.restart();
    mock.files.output.delete("out_00001_.png");
    const { data } = await (await another()).call("wait_for_workflow", { prompt_id });
    expect([data.status, readFileSync(data.image_refs[0].path)]).toEqual(["succeeded", bytes]);
  },
);

test("a sweep that failed after saving a draft is still failed after a restart", async () => {
  const { runGraph, mock, another } = await setup();
  const { prompt_id } = (await runGraph(withDraft(mock), { sweep: { "3.n": [1, 2] } })).data;
  mock.restart();
  const { text, data } = await (await another()).call("wait_for_workflow", { prompt_id });
  expect(text).toMatch(/1 of 2 runs done.*not two/s);
  expect(data.runs.map((run) => [run.status, run.image_refs.length])).toEqual([
    ["succeeded", 2],
    ["failed", 1],
  ]);
});

test.each([
  ["failed", ({ runGraph, mock }) => runGraph(withDraft(mock))],
  ["made only text", ({ runGraph, mock }) => runGraph(addReporter(mock, { text: ["a"] }))],
  ["is a sweep", ({ runGraph }) => runGraph(RED, { sweep: { "1.color": [1, 2] } })],
  ["is still running", ({ run, mock }) => Object.assign(mock.faults, { hold: true }) && run({}, { await: false })],
])("run:last does not fall back on an older picture when the newest %s", async (_, next) => {
  const product = await setup();
  await product.runGraph(RED);
  await next(product);
  const sent = product.mock.submitted.length;
  expect((await useLast(product)).isError).toBe(true);
  expect([product.mock.submitted.length, product.uploads()]).toEqual([sent, 0]);
});

test("each HTTP client has its own run:last", async () => {
  const { another, put, mock } = await setup();
  const [a, b, fresh] = await Promise.all(["a", "b", "c"].map((session) => another({}, { session })));
  await a.call("workflow_run", { workflow_ref: put("a.json", RED) });
  await b.call("workflow_run", { workflow_ref: put("b.json", { 1: colourImage(255), 2: saved("1", "blue") }) });
  await useLast(a);
  expect(mock.files.input.read("out_00001_.png")).toEqual(mock.files.output.read("out_00001_.png"));
  expect([(await useLast(fresh)).isError, mock.files.input.list().includes("blue_00001_.png")]).toEqual([true, false]);
});

test("a cached run gives the original, not the copy that the user has retouched", async () => {
  const { runGraph, mock } = await setup();
  const [first] = (await runGraph(RED)).data.image_refs;
  writeFileSync(first.path, solid([1, 2, 3]));
  const [second] = (await runGraph(RED)).data.image_refs;
  expect([first, second].map(({ path }) => readFileSync(path))).toEqual([
    solid([1, 2, 3]),
    mock.files.output.read("out_00001_.png"),
  ]);
});

test.each([{}, { COMFYUI_DISABLE_WORKSPACE_SAVE: "true" }])(
  "a graph that differs only in wiring does not lend its picture to another (%o)",
  async (env) => {
    const { runGraph, mock, call, workspace } = await setup({ env });
    mock.nodes.add(
      "First",
      { input: { required: { a: ["IMAGE"], b: ["IMAGE"] } }, output: ["IMAGE"] },
      ({ inputs }) => ({
        values: [inputs.a],
      }),
    );
    const wired = (a, b) => ({
      1: colourImage(0),
      2: colourImage(255),
      3: node("First", { a: [a, 0], b: [b, 0] }),
      4: saved("3"),
    });
    const { prompt_id } = (await runGraph(wired("1", "2"))).data;
    mock.files.output.delete("out_00001_.png");
    rmSync(join(workspace, "comfyui"), { recursive: true, force: true });
    await runGraph(wired("2", "1"));
    const before = await call("wait_for_workflow", { prompt_id });
    mock.restart();
    for (const { text, images } of [before, await call("wait_for_workflow", { prompt_id })]) {
      expect([text.includes("another job's file"), images]).toEqual([true, []]);
    }
  },
);

test("a name that ComfyUI will not hand out is refused before queueing", async () => {
  const { runGraph, mock } = await setup();
  expect((await runGraph({ ...RED, 2: saved("1", "wait...") })).text).toMatch(/Nothing was queued.*filename_prefix/s);
  expect(mock.submitted).toEqual([]);
  expect((await runGraph({ ...RED, 2: saved("1", "v1.2/wait.") })).data.status).toBe("succeeded");
});

test("where no folder can be written, nothing is queued; where that comes later, the run is no success", async () => {
  const { runGraph, put, mock, context, call, workspace } = await setup(HELD);
  const { prompt_id } = (await runGraph(RED, { await: false })).data;
  put("comfyui", "");
  writeFileSync(context.workspace.standIn, "");
  expect([(await runGraph(RED)).data.code, mock.submitted.length]).toEqual(["system", 1]);
  mock.faults.hold = false;
  expect(await call("wait_for_workflow", { prompt_id })).toMatchObject({ isError: true, data: { status: "unsaved" } });

  rmSync(join(workspace, "comfyui"));
  const { data } = await call("wait_for_workflow", { prompt_id });
  expect(readFileSync(data.image_refs[0].path)).toEqual(mock.files.output.read("out_00001_.png"));
});

test("a wait with no time-out ends as a failure, with the id, when ComfyUI stays away", async () => {
  const { run, mock, progress } = await setup({ ...HELD, caller: { oneShot: true } });
  const waiting = run({}, { timeout: Number.MAX_SAFE_INTEGER });
  await until(() => mock.queue.running);
  mock.faults.http.push({ reply: 502 });
  await until(() => progress.at(-1)?.message.includes("502"));
  setSystemTime(Date.now() + 61_000);
  expect(await waiting).toMatchObject({
    isError: true,
    data: { status: "unreachable", prompt_id: mock.submitted[0].prompt_id },
  });
});

test.each([
  ["cancels the call of a sweep", { sweep: { "1.color": [1, 2, 3] } }, false, 0],
  ["cancels the call of a run", {}, false, 0],
  ["goes away", { sweep: { "1.color": [1, 2, 3] } }, true, 3],
])("when the client %s, jobs go on only if it did not ask to stop", async (_, more, hasLeft, files) => {
  const stop = new AbortController();
  const { runGraph, mock } = await setup({ ...HELD, caller: { signal: stop.signal, hasLeft: () => hasLeft } });
  const call = runGraph(RED, more);
  await until(() => mock.queue.running);
  stop.abort();
  await call;
  mock.faults.hold = false;
  await mock.queue.idle();
  expect(mock.files.output.list()).toHaveLength(files);
});

test.each([
  ["increment", [7, 8, 9, 10, 11]],
  ["decrement", [7, 6, 5, 4, 3]],
])("a seed on %s counts across processes, and two runs at once get one each", async (control, seeds) => {
  const { put, mock, call, another, sent } = await setup();
  const workflow = JSON.parse(mock.userData.read("workflows/text-to-image.json"));
  workflow.nodes.find(({ id }) => id === 3).widgets_values.splice(0, 2, 7, control);
  const args = { workflow_ref: put("counting.json", workflow), overrides: SMALL, max_images: 0 };
  await call("workflow_run", args);
  await call("workflow_run", { ...args, dry_run: true });
  mock.faults.http.push({ path: "/prompt", times: 1, reply: 400 });
  await call("workflow_run", args);
  await call("workflow_run", args);
  await (await another()).call("workflow_run", args);
  await Promise.all([call("workflow_run", args), call("workflow_run", args)]);
  const got = sent(3).map(({ seed }) => seed);
  expect([got.slice(0, 3), new Set(got)]).toEqual([seeds.slice(0, 3), new Set(seeds)]);
});

test("the first 8 characters of an id work everywhere, also for a job that someone else queued", async () => {
  const { runGraph, call, mock, another } = await setup();
  const short = (await runGraph(RED)).data.prompt_id.slice(0, 8);
  const sweep = (await runGraph(RED, { sweep: { "1.color": [1, 2] } })).data.prompt_id;
  const stranger = await another({
    COMFYUI_STATE_DIR: join(globalThis.scratchRoot, short),
    COMFYUI_DISABLE_WORKSPACE_SAVE: "true",
  });
  const foreign = (await stranger.call("workflow_run", { workflow_ref: TEXT_TO_IMAGE, overrides: SMALL })).data
    .prompt_id;
  for (const prompt_id of [short, sweep.slice(0, 8), foreign.slice(0, 8)]) {
    for (const tool of ["show_output", "wait_for_workflow"])
      expect((await call(tool, { prompt_id })).images).toHaveLength(1);
    expect((await call("interrupt_workflow", { prompt_id })).text).toContain("already ended");
  }
  mock.restart();
  await call("workflow_run", { workflow_ref: `run:${short}` });
  expect([mock.submitted.length, mock.submitted[4].prompt[1].inputs.color]).toEqual([5, 0xff0000]);
});

test("a run with no files runs again after a restart, and a cancelled one stays cancelled", async () => {
  const { runGraph, call, mock } = await setup(HELD);
  await runGraph(RED, { await: false });
  const { prompt_id } = (await runGraph({ ...RED, 1: colourImage(9) }, { await: false })).data;
  await call("interrupt_workflow", { prompt_id });
  mock.restart();
  mock.faults.hold = false;
  expect((await call("wait_for_workflow", { prompt_id })).data.status).toBe("cancelled");
  const { data } = await call("workflow_run", { workflow_ref: `run:${prompt_id}` });
  expect([mock.submitted[2].prompt[1].inputs.color, existsSync(data.image_refs[0].path)]).toEqual([9, true]);
});
